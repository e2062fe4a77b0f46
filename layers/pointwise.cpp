#include <contactnet/layers/pointwise.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include <contactnet/layers/checks.hpp>
#include <contactnet/layers/settings.hpp>

namespace contactnet {
namespace {

Shape with_channels(const Tensor& tensor, int64_t channels) {
  return {tensor.dim(0), tensor.dim(1), tensor.dim(2), channels};
}

Tensor channel_range(const Context& context, const Tensor& tensor, int64_t first, int64_t count) {
  Tensor result = context.memory().empty(with_channels(tensor, count), tensor.type());
  context.network().copy_channels(tensor, first, result, 0, count);
  return result;
}

}  // namespace

LayerSettings Activate::settings() const {
  return {{"activation", to_string(activation_)}};
}

int64_t Activate::output_channels(std::span<const int64_t> inputs) const {
  return require_inputs(inputs, 1, 1);
}

Tensor Activate::forward(LayerCall& call) const {
  return call.context.network().apply(call.inputs[0], {.activation = activation_});
}

void Activate::backward(const LayerCall& call, const LayerGradients& gradients) const {
  gradients.inputs[0]->add(call.context, backward_through_epilogue(activation_, call, gradients));
}

int64_t Add::output_channels(std::span<const int64_t> inputs) const {
  require_inputs(inputs, 2, 2);
  require_channels(inputs[1], inputs[0]);
  return inputs[0];
}

Tensor Add::forward(LayerCall& call) const {
  const Tensor& input = call.inputs[0];
  return call.context.network().apply(input,
                                      {.shortcut = checked_shortcut(call.inputs, input.dim(3))});
}

void Add::backward(const LayerCall& call, const LayerGradients& gradients) const {
  for (Gradient* input : gradients.inputs) input->add(call.context, gradients.output);
}

int64_t Concatenate::output_channels(std::span<const int64_t> inputs) const {
  constexpr int64_t most_inputs = 256;
  require_inputs(inputs, 1, most_inputs);
  return std::reduce(inputs.begin(), inputs.end());
}

Tensor Concatenate::forward(LayerCall& call) const {
  NetworkKernels& kernels = call.context.network();
  const Tensor& most =
      *std::ranges::max_element(call.inputs, {}, [](const Tensor& input) { return input.dim(0); });
  int64_t channels = 0;
  for (const Tensor& input : call.inputs) channels += input.dim(3);
  Tensor result = call.context.memory().empty(with_channels(most, channels), most.type());
  int64_t first = 0;
  for (const Tensor& input : call.inputs) {
    const int64_t times = most.dim(0) / input.dim(0);
    const Tensor repeated = times == 1 ? input : kernels.repeat(input, times);
    require_shape(repeated, with_channels(most, input.dim(3)));
    kernels.copy_channels(repeated, 0, result, first, input.dim(3));
    first += input.dim(3);
  }
  return result;
}

void Concatenate::backward(const LayerCall& call, const LayerGradients& gradients) const {
  int64_t first = 0;
  for (size_t index = 0; index < call.inputs.size(); first += call.inputs[index++].dim(3)) {
    if (!gradients.inputs[index]->wanted) continue;
    const Tensor& input = call.inputs[index];
    const Tensor part = channel_range(call.context, gradients.output, first, input.dim(3));
    const int64_t times = part.dim(0) / input.dim(0);
    gradients.inputs[index]->add(
        call.context, times == 1 ? part : call.context.network().sum_repeats(part, times));
  }
}

LayerSettings TakeChannel::settings() const {
  return {{"index", fmt::to_string(index_)}};
}

int64_t TakeChannel::output_channels(std::span<const int64_t> inputs) const {
  if (index_ >= require_inputs(inputs, 1, 1) || index_ < 0) {
    throw InputError(fmt::format("there is no channel {} among {}", index_, inputs[0]));
  }
  return 1;
}

Tensor TakeChannel::forward(LayerCall& call) const {
  return channel_range(call.context, call.inputs[0], index_, 1);
}

void TakeChannel::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Tensor gradient =
      call.context.memory().zeros(call.inputs[0].shape(), call.inputs[0].type());
  call.context.network().copy_channels(gradients.output, 0, gradient, index_, 1);
  gradients.inputs[0]->add(call.context, gradient);
}

int64_t Softmax::output_channels(std::span<const int64_t> inputs) const {
  return require_inputs(inputs, 1, 1);
}

Tensor Softmax::forward(LayerCall& call) const {
  return call.context.network().softmax(call.inputs[0]);
}

void Softmax::backward(const LayerCall& call, const LayerGradients& gradients) const {
  gradients.inputs[0]->add(call.context,
                           call.context.network().softmax_gradient(call.output, gradients.output));
}

}  // namespace contactnet
