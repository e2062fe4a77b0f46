#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/context.hpp>

namespace contactnet {

/// Of a float32 host tensor.
bool all_finite(const Tensor& tensor);

// Each of these throws InputError, saying what came and what was expected.

/// Returns the first input's channels.
int64_t require_inputs(std::span<const int64_t> inputs, int64_t fewest, int64_t most);
void require_channels(int64_t channels, int64_t expected);
void require_shape(const Tensor& tensor, const Shape& expected);

/// The second of `inputs`, or nothing. It must be the first's shape with `channels` channels.
Tensor checked_shortcut(std::span<const Tensor> inputs, int64_t channels);

/// The value of a graph's input node, on the device and as `type`.
Tensor checked_input(const Context& context, std::string_view name, int64_t channels,
                     const Tensor& value, DType type);

}  // namespace contactnet
