#include <contactnet/layers/checks.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace contactnet {

bool all_finite(const Tensor& tensor) {
  return std::ranges::all_of(tensor.values(), [](float value) { return std::isfinite(value); });
}

int64_t require_inputs(std::span<const int64_t> inputs, int64_t fewest, int64_t most) {
  if (std::ssize(inputs) < fewest || std::ssize(inputs) > most) {
    throw InputError(fmt::format("has {} inputs, but takes {} to {}", inputs.size(), fewest, most));
  }
  return inputs[0];
}

void require_channels(int64_t channels, int64_t expected) {
  if (channels != expected) {
    throw InputError(fmt::format("got {} channels where {} were expected", channels, expected));
  }
}

void require_shape(const Tensor& tensor, const Shape& expected) {
  if (tensor.shape() != expected) {
    throw InputError(fmt::format("got a tensor of shape {} where {} was expected",
                                 to_string(tensor.shape()), to_string(expected)));
  }
}

Tensor checked_shortcut(std::span<const Tensor> inputs, int64_t channels) {
  if (inputs.size() < 2) return {};
  require_shape(inputs[1], {inputs[0].dim(0), inputs[0].dim(1), inputs[0].dim(2), channels});
  return inputs[1];
}

Tensor checked_input(const Context& context, std::string_view name, int64_t channels,
                     const Tensor& value, DType type) {
  if (value.shape().size() != 4 || value.dim(3) != channels || value.size() == 0) {
    throw InputError(fmt::format("the network's input '{}' must be [N, H, W, {}], but got {}", name,
                                 channels, value ? to_string(value.shape()) : "nothing"));
  }
  Tensor held = context.memory().to_device(value);
  if (held.type() != type) held = context.network().convert(held, DType::float32);
  return context.network().convert(held, type);
}

}  // namespace contactnet
