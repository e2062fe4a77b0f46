#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace [[gnu::visibility("default")]] contactnet {

enum class DType { float32, float16, bfloat16, uint8, int8, int32 };
inline constexpr std::array all_dtypes = {DType::float32, DType::float16, DType::bfloat16,
                                          DType::uint8,   DType::int8,    DType::int32};
enum class Device { cpu, cuda };

using Shape = std::vector<int64_t>;

int64_t size_of(DType type);
std::string to_string(DType type);
/// The inverse of to_string. Throws InputError.
DType dtype_named(std::string_view name);
constexpr bool is_half(DType type) {
  return type == DType::float16 || type == DType::bfloat16;
}
int64_t element_count(const Shape& shape);
std::string to_string(const Shape& shape);

/// A tensor without its values.
struct TensorSpec {
  Shape shape;
  DType type = DType::float32;

  int64_t bytes() const { return element_count(shape) * size_of(type); }
};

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
  TensorSpec spec() const { return {shape_, type_}; }
  /// Whether the storage goes when this tensor does.
  bool is_sole_owner() const { return storage_.use_count() == 1; }

  /// The first element, on whichever device holds it; null if absent. Throws unless T suits the
  /// type. Any type of two bytes suits 16-bit floats; void, char and std::byte suit everything; and
  /// a uint8 tensor is also plain room, for anything but float.
  template <typename T = float>
  T* data() const {
    if (!holds<std::remove_const_t<T>>() && storage_ != nullptr) [[unlikely]]
      refuse_access();
    return reinterpret_cast<T*>(storage_.get());
  }
  /// The elements of a float32 host tensor; throws for any other.
  std::span<float> values() const;

  Tensor reshaped(Shape shape) const;
  /// A view of `count` entries of the first axis.
  Tensor slice(int64_t first, int64_t count) const;
  /// A view of the bytes from `offset` on, as another shape and type.
  Tensor view(int64_t offset, TensorSpec spec) const;

 private:
  template <typename T>
  bool holds() const {
    if constexpr (std::is_void_v<T> || std::is_same_v<T, char> || std::is_same_v<T, std::byte>) {
      return true;
    } else if constexpr (std::is_same_v<T, float>) {
      return type_ == DType::float32;
    } else {
      return type_ == DType::uint8 || (sizeof(T) == 2 && is_half(type_)) ||
             (std::is_same_v<T, int8_t> && type_ == DType::int8) ||
             (std::is_same_v<T, int32_t> && type_ == DType::int32);
    }
  }
  [[noreturn]] void refuse_access() const;

  Shape shape_;
  int64_t size_ = 0;
  DType type_ = DType::float32;
  Device device_ = Device::cpu;
  std::shared_ptr<std::byte> storage_;
};

using NamedTensors = std::map<std::string, Tensor, std::less<>>;

}  // namespace contactnet
