#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace contactnet {

enum class DType { float32, float16, bfloat16, uint8 };
enum class Device { cpu, cuda };

using Shape = std::vector<int64_t>;

int64_t size_of(DType type);
int64_t element_count(const Shape& shape);
std::string to_string(const Shape& shape);

/// A contiguous row-major array. Copies and views share the storage; constness does not reach it.
class Tensor {
 public:
  /// An absent tensor, which converts to false.
  Tensor() = default;
  Tensor(Shape shape, DType type, Device device, std::shared_ptr<std::byte> storage);

  /// Host tensors that belong to no context.
  static Tensor zeros(const Shape& shape, DType type = DType::float32);
  static Tensor filled(const Shape& shape, float value);
  static Tensor from(const Shape& shape, std::span<const float> values);

  explicit operator bool() const { return storage_ != nullptr; }
  const Shape& shape() const { return shape_; }
  /// A negative axis counts from the last.
  int64_t dim(int axis) const;
  int64_t size() const { return size_; }
  int64_t bytes() const { return size_ * size_of(type_); }
  DType type() const { return type_; }
  Device device() const { return device_; }

  /// The first element, on whichever device holds it; null if absent. Unchecked.
  template <typename T = float>
  T* data() const {
    return reinterpret_cast<T*>(storage_.get());
  }
  /// The elements of a float32 host tensor; throws for any other.
  std::span<float> values() const;

  Tensor reshaped(Shape shape) const;
  /// A view of `count` entries of the first axis.
  Tensor slice(int64_t first, int64_t count) const;

 private:
  Shape shape_;
  int64_t size_ = 0;
  DType type_ = DType::float32;
  Device device_ = Device::cpu;
  std::shared_ptr<std::byte> storage_;
};

using NamedTensors = std::map<std::string, Tensor, std::less<>>;

}  // namespace contactnet
