#pragma once

#include <memory>
#include <string>

#include <contactnet/core/memory.hpp>
#include <contactnet/kernels/alignment.hpp>
#include <contactnet/kernels/device_links.hpp>
#include <contactnet/kernels/network.hpp>

namespace contactnet {

/// One device's memory and kernels.
class Backend {
 public:
  virtual ~Backend() = default;
  /// "cpu" or "cuda:N".
  virtual std::string name() const = 0;
  virtual Memory& memory() = 0;
  virtual NetworkKernels& network() = 0;
  virtual AlignmentKernels& alignment() = 0;
  /// Waits for the work that has been started.
  virtual void synchronise() = 0;
  /// Null if the device has no way of its own to reach other processes.
  virtual std::unique_ptr<DeviceLinks> make_links() { return nullptr; }
};

std::unique_ptr<Backend> make_cpu_backend(int threads);

}  // namespace contactnet
