#pragma once

#include <cstdint>
#include <span>

#include <contactnet/core/tensor.hpp>
#include <contactnet/layers/value_type.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Of a host tensor. Integers always are.
bool all_finite(const Tensor& tensor);

// Each of these throws InputError, saying what came and what was expected.

/// Also requires floats of one type. Returns the first.
ValueType require_inputs(std::span<const ValueType> inputs, int64_t fewest, int64_t most);
void require_channels(int64_t channels, int64_t expected);
void require_shape(const Shape& shape, const Shape& expected);
inline void require_shape(const Tensor& tensor, const Shape& expected) {
  require_shape(tensor.shape(), expected);
}

}  // namespace contactnet
