#include <contactnet/layers/checks.hpp>

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include <contactnet/core/error.hpp>

namespace contactnet {

bool all_finite(const Tensor& tensor) {
  if (is_half(tensor.type())) {
    const uint16_t exponent = tensor.type() == DType::float16 ? 0x7C00 : 0x7F80;
    return std::ranges::none_of(std::span(tensor.data<uint16_t>(), tensor.size()),
                                [&](uint16_t bits) { return (bits & exponent) == exponent; });
  }
  return tensor.type() != DType::float32 ||
         std::ranges::all_of(tensor.values(), [](float value) { return std::isfinite(value); });
}

ValueType require_inputs(std::span<const ValueType> inputs, int64_t fewest, int64_t most) {
  if (std::ssize(inputs) < fewest || std::ssize(inputs) > most) {
    throw InputError(fmt::format("has {} inputs, but takes {} to {}", inputs.size(), fewest, most));
  }
  for (const ValueType& input : inputs) {
    const DType type = input.number_type.value_or(DType::float32);
    if (type != DType::float32 && !is_half(type)) {
      throw InputError(fmt::format("takes floats, but got {}", to_string(type)));
    }
    if (input.number_type != inputs[0].number_type) {
      throw InputError("its inputs must have one number type");
    }
  }
  return inputs[0];
}

void require_channels(int64_t channels, int64_t expected) {
  if (channels != expected) {
    throw InputError(fmt::format("got {} channels where {} were expected", channels, expected));
  }
}

void require_shape(const Shape& shape, const Shape& expected) {
  if (shape != expected) {
    throw InputError(fmt::format("got a tensor of shape {} where {} was expected", to_string(shape),
                                 to_string(expected)));
  }
}

}  // namespace contactnet
