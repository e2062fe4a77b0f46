#include <contactnet/kernels/cpu/parallel.hpp>

#include <omp.h>

namespace contactnet::cpu {

void parallel_tasks(int threads, int64_t tasks, const std::function<void(int, int64_t)>& work) {
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (tasks > 1)
  for (int64_t task = 0; task < tasks; ++task) work(omp_get_thread_num(), task);
}

void parallel_ranges(int threads, int64_t count,
                     const std::function<void(int, int64_t, int64_t)>& work) {
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int part = 0; part < threads; ++part) {
    work(part, count * part / threads, count * (part + 1) / threads);
  }
}

BlasThreads::BlasThreads(int threads) : earlier_(omp_get_max_threads()) {
  omp_set_num_threads(threads);
}

BlasThreads::~BlasThreads() {
  omp_set_num_threads(earlier_);
}

}  // namespace contactnet::cpu
