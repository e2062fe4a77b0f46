#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// One device's raw memory. Calls are ordered with the device's kernels.
class Allocator {
 public:
  virtual ~Allocator() = default;
  virtual Device device() const = 0;
  /// Aligned to 64 bytes at least; null if there is no room.
  virtual std::byte* allocate(int64_t bytes) = 0;
  virtual void release(std::byte* block) = 0;
  /// Either side may be on the host, and a host side is free for reuse on return.
  virtual void copy(const std::byte* source, std::byte* target, int64_t bytes) = 0;
  virtual void clear(std::byte* target, int64_t bytes) = 0;
  /// Bytes that can still be had.
  virtual int64_t available() const = 0;
};

std::unique_ptr<Allocator> make_host_allocator();

/// Hands out tensors on one device, and keeps freed blocks for reuse: fresh pages cost more than
/// most kernels do. It never holds much more than was once in use at the same time. Thread-safe;
/// tensors may outlive it.
class Memory {
 public:
  explicit Memory(std::unique_ptr<Allocator> allocator);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  Device device() const;
  Tensor empty(const Shape& shape, DType type = DType::float32);
  Tensor empty_like(const TensorSpec& spec) { return empty(spec.shape, spec.type); }
  Tensor zeros(const Shape& shape, DType type = DType::float32);
  void clear(const Tensor& tensor);
  /// Between tensors of one type and size, each on this device or the host.
  void copy(const Tensor& source, const Tensor& target);
  /// A new tensor on this device.
  Tensor clone(const Tensor& tensor);
  /// These two return the tensor itself if it is already there, or absent.
  Tensor to_device(const Tensor& tensor);
  Tensor to_host(const Tensor& tensor);

  /// Bytes that tensors could still take, the kept blocks included.
  int64_t available() const;
  /// The most that tensors have held at once since the last trim.
  int64_t peak() const;
  /// Allows this much more to be kept, for work whose sizes change from one step to the next.
  void keep_spare(int64_t bytes);
  /// Gives the kept blocks back to the system.
  void trim();

 private:
  class Pool;
  std::shared_ptr<Pool> pool_;
};

}  // namespace contactnet
