#pragma once

#include <memory>
#include <string>

#include <contactnet/core/memory.hpp>
#include <contactnet/core/observer.hpp>
#include <contactnet/kernels/backend.hpp>
#include <contactnet/kernels/operations.hpp>

namespace [[gnu::visibility("default")]] contactnet {

enum class Mode { training, inference };

struct ContextOptions {
  /// "auto" (a GPU if one can be used), "cpu", "cuda" or "cuda:N".
  std::string device = "auto";
  /// 0 takes every CPU that the process may run on.
  int threads = 0;
  Observer observer;
  /// Processes of one machine that name no GPU take them in turn, by this number.
  int gpu_turn = 0;
};

/// Where work runs: a device with its memory and kernels, and the caller's callbacks. Threads may
/// share a CPU context; they must take turns on a GPU one.
class Context {
 public:
  explicit Context(const ContextOptions& options = {});

  Device device() const { return backend_->memory().device(); }
  std::string device_name() const { return backend_->name(); }
  /// The fastest type for activations here. Gradients need bfloat16's range.
  DType compute_type(Mode mode) const {
    if (device() == Device::cpu) return DType::float32;
    return mode == Mode::training ? DType::bfloat16 : DType::float16;
  }
  int threads() const { return threads_; }
  const Observer& observer() const { return observer_; }
  Memory& memory() const { return backend_->memory(); }
  /// The families of kernels, as in kernels().convolution().
  Backend& kernels() const { return *backend_; }
  Operations network() const { return Operations(*backend_); }
  AlignmentKernels& alignment() const { return backend_->alignment(); }
  void synchronise() const { backend_->synchronise(); }
  std::unique_ptr<DeviceLinks> make_links() const { return backend_->make_links(); }

 private:
  int threads_;
  Observer observer_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace contactnet
