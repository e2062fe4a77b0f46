#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>

#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Joins the GPUs of several processes directly. Every process makes the same calls.
class DeviceLinks {
 public:
  virtual ~DeviceLinks() = default;
  /// Tells this GPU from every other. Processes that share one cannot be joined.
  virtual std::array<char, 16> identity() const = 0;
  /// `broadcast` gives every process the bytes of process 0.
  virtual void connect(int rank, int count,
                       const std::function<void(std::span<std::byte>)>& broadcast) = 0;
  /// Replaces a float32 tensor with its sum over the processes, in order with the device's kernels.
  virtual void sum(const Tensor& tensor) = 0;
};

}  // namespace contactnet
