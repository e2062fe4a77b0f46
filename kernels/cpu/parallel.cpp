#include <contactnet/kernels/cpu/parallel.hpp>

#include <omp.h>

#include <atomic>
#include <vector>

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

void parallel_pieces(int threads, int64_t count, int64_t piece,
                     const std::function<void(int, int64_t, int64_t)>& work) {
  struct alignas(128) Cursor {
    std::atomic<int64_t> taken;
  };
  std::vector<Cursor> cursors(threads);
  parallel_ranges(threads, threads, [&](int worker, int64_t, int64_t) {
    for (int turn = 0; turn < threads; ++turn) {
      const int part = (worker + turn) % threads;
      const int64_t end = count * (part + 1) / threads;
      const auto take = [&] {
        return count * part / threads + cursors[part].taken.fetch_add(piece);
      };
      for (int64_t first = take(); first < end; first = take()) work(worker, first, end);
    }
  });
}

BlasThreads::BlasThreads(int threads) : earlier_(omp_get_max_threads()) {
  omp_set_num_threads(threads);
}

BlasThreads::~BlasThreads() {
  omp_set_num_threads(earlier_);
}

}  // namespace contactnet::cpu
