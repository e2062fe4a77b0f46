#pragma once

#include <cstdint>
#include <functional>

namespace contactnet::cpu {

/// Calls work(worker, task) for each task, handing tasks to whichever worker is free. Workers are
/// numbered below `threads`. `work` must not throw.
void parallel_tasks(int threads, int64_t tasks, const std::function<void(int, int64_t)>& work);

/// Cuts 0..count into `threads` even ranges and calls work(part, begin, end) for each. The cuts are
/// always the same, so sums kept by part are repeatable.
void parallel_ranges(int threads, int64_t count,
                     const std::function<void(int, int64_t, int64_t)>& work);

/// The same ranges a piece at a time: work(worker, first, end) does up to `piece` items from
/// `first`, where `end` ends the range. A worker that has finished its range helps with the others.
void parallel_pieces(int threads, int64_t count, int64_t piece,
                     const std::function<void(int, int64_t, int64_t)>& work);

/// Sets the number of threads that BLAS and LAPACK take on this thread, while it lives.
class BlasThreads {
 public:
  explicit BlasThreads(int threads);
  BlasThreads(const BlasThreads&) = delete;
  BlasThreads& operator=(const BlasThreads&) = delete;
  ~BlasThreads();

 private:
  int earlier_;
};

}  // namespace contactnet::cpu
