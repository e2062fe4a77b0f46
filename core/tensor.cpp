#include <contactnet/core/tensor.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include <contactnet/core/error.hpp>

namespace contactnet {

int64_t size_of(DType type) {
  switch (type) {
    case DType::float32:
    case DType::int32:
      return 4;
    case DType::float16:
    case DType::bfloat16:
      return 2;
    case DType::uint8:
    case DType::int8:
      return 1;
  }
  __builtin_unreachable();
}

std::string to_string(DType type) {
  switch (type) {
    case DType::float32:
      return "float32";
    case DType::float16:
      return "float16";
    case DType::bfloat16:
      return "bfloat16";
    case DType::uint8:
      return "uint8";
    case DType::int8:
      return "int8";
    case DType::int32:
      return "int32";
  }
  __builtin_unreachable();
}

DType dtype_named(std::string_view name) {
  for (const DType type : all_dtypes) {
    if (name == to_string(type)) return type;
  }
  throw InputError(fmt::format("there is no number type '{}'", name));
}

int64_t element_count(const Shape& shape) {
  constexpr int64_t most_elements = int64_t{1} << 56;
  int64_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count > most_elements) {
      throw Error(fmt::format("no tensor can have the shape {}", to_string(shape)));
    }
  }
  return count;
}

std::string to_string(const Shape& shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

Tensor::Tensor(Shape shape, DType type, Device device, std::shared_ptr<std::byte> storage)
    : shape_(std::move(shape)),
      size_(element_count(shape_)),
      type_(type),
      device_(device),
      storage_(std::move(storage)) {}

Tensor Tensor::zeros(const Shape& shape, DType type) {
  void* memory = std::calloc(std::max<int64_t>(element_count(shape), 1), size_of(type));
  if (memory == nullptr) throw std::bad_alloc();
  return {shape, type, Device::cpu, {static_cast<std::byte*>(memory), std::free}};
}

Tensor Tensor::filled(const Shape& shape, float value) {
  Tensor tensor = zeros(shape);
  std::ranges::fill(tensor.values(), value);
  return tensor;
}

Tensor Tensor::from(const Shape& shape, std::span<const float> values) {
  const Tensor tensor = zeros({std::ssize(values)});
  std::ranges::copy(values, tensor.data());
  return tensor.reshaped(shape);
}

int64_t Tensor::dim(int axis) const {
  const int64_t index = axis < 0 ? axis + std::ssize(shape_) : axis;
  if (index < 0 || index >= std::ssize(shape_)) {
    throw Error(fmt::format("a tensor of shape {} has no axis {}", to_string(shape_), axis));
  }
  return shape_[index];
}

std::span<float> Tensor::values() const {
  if (type_ != DType::float32 || device_ != Device::cpu) {
    throw Error("only a float32 tensor on the host can be read directly");
  }
  return {data(), static_cast<size_t>(size_)};
}

Tensor Tensor::reshaped(Shape shape) const {
  if (element_count(shape) != size_) {
    throw Error(fmt::format("cannot view {} as {}", to_string(shape_), to_string(shape)));
  }
  return {std::move(shape), type_, device_, storage_};
}

Tensor Tensor::slice(int64_t first, int64_t count) const {
  if (first < 0 || count < 0 || first + count > dim(0)) {
    throw Error(fmt::format("cannot take {} entries at {} of {}", count, first, to_string(shape_)));
  }
  Shape shape = shape_;
  shape[0] = count;
  const int64_t offset = first == 0 ? 0 : bytes() / dim(0) * first;
  return {std::move(shape), type_, device_, {storage_, storage_.get() + offset}};
}

Tensor Tensor::view(int64_t offset, TensorSpec spec) const {
  if (offset < 0 || offset + spec.bytes() > bytes()) {
    throw Error(fmt::format("cannot take {} bytes at {} of {}", spec.bytes(), offset, bytes()));
  }
  return {std::move(spec.shape), spec.type, device_, {storage_, storage_.get() + offset}};
}

void Tensor::refuse_access() const {
  throw Error(fmt::format("a {} tensor of shape {} was read as another type", to_string(type_),
                          to_string(shape_)));
}

}  // namespace contactnet
