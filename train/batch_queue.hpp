#pragma once

#include <cstdint>
#include <deque>
#include <future>

#include <contactnet/train/task.hpp>

namespace contactnet {

/// An epoch's batches in order, made on other threads while the device works.
class BatchQueue {
 public:
  BatchQueue(const Task& task, int64_t epoch, int64_t first_step, const Rank& rank, int ahead)
      : task_(task), epoch_(epoch), next_step_(first_step), rank_(rank) {
    for (int count = 0; count < ahead; ++count) request();
  }

  Batch next() {
    Batch batch = pending_.front().get();
    pending_.pop_front();
    request();
    return batch;
  }

 private:
  void request() {
    if (next_step_ >= task_.steps_per_epoch()) return;
    pending_.push_back(
        std::async(std::launch::async, &Task::batch, &task_, epoch_, next_step_++, rank_));
  }

  const Task& task_;
  int64_t epoch_;
  int64_t next_step_;
  Rank rank_;
  std::deque<std::future<Batch>> pending_;
};

}  // namespace contactnet
