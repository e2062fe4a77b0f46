#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include <contactnet/kernels/context.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Chooses a device for each job. One that is named takes them all. With "auto" they go to the CPU
/// until their time there would repay starting a GPU, and to the GPU from then on. Threads may
/// share it, and must take turns within jobs that get a GPU.
class DeviceChoice {
 public:
  explicit DeviceChoice(const ContextOptions& options);

  /// The named device, or for "auto" the CPU.
  const Context& home() const { return home_; }

  /// `core_seconds` is about what the job takes on one CPU core. If "auto" gives it a GPU that it
  /// does not fit or that fails, the observer is told why, and it is run again on the CPU.
  void run(double core_seconds, const std::function<void(const Context&)>& job) const;

 private:
  /// Null if the job is to stay at home.
  const Context* gpu_for(double core_seconds) const;

  ContextOptions options_;
  Context home_;
  mutable std::mutex mutex_;
  mutable double seconds_at_home_ = 0;
  mutable std::unique_ptr<const Context> started_;
};

}  // namespace contactnet
