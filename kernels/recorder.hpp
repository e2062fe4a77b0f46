#pragma once

#include <functional>

namespace [[gnu::visibility("default")]] contactnet {

/// Also implemented by a Backend on which starting a kernel takes as long as a small one runs.
class Recorder {
 public:
  /// Starts all of the recorded kernels at once, on the same addresses.
  using Replay = std::function<void()>;

  virtual ~Recorder() = default;

  /// Notes the kernels that `work` starts, without running them. It may not take memory, wait or
  /// copy from the host. The result is empty if they cannot be recorded.
  virtual Replay record(const std::function<void()>& work) = 0;
};

}  // namespace contactnet
