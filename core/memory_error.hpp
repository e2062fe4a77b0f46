#pragma once

#include <string>

#include <contactnet/core/error.hpp>
#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A job does not fit the GPU, though it may fit the host.
class GpuMemoryError : public InputError {
 public:
  using InputError::InputError;
};

/// Refuses a job that is too large for a device.
[[noreturn]] inline void refuse_size(Device device, const std::string& cause) {
  if (device == Device::cuda) throw GpuMemoryError(cause);
  throw InputError(cause);
}

}  // namespace contactnet
