#pragma once

#include <memory>

#include <contactnet/train/process_group.hpp>

namespace contactnet::app {

/// The processes that mpirun or srun started together, or else this one alone.
class Launch {
 public:
  Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  ProcessGroup& group() { return *group_; }
  /// Which of this machine's processes this is.
  Rank local_rank() const { return local_; }
  /// After a failure this ends the other processes too, which would otherwise wait for ever.
  void finish(int exit_code);

 private:
  std::unique_ptr<ProcessGroup> group_ = std::make_unique<ProcessGroup>();
  Rank local_;
};

}  // namespace contactnet::app
