#include <contactnet/layers/channels.hpp>

#include <fmt/format.h>
#include <algorithm>

#include <contactnet/layers/checks.hpp>

namespace contactnet {

std::vector<ValueType> Concatenate::outputs(std::span<const ValueType> inputs) const {
  constexpr int64_t most_inputs = 256;
  ValueType joined = require_inputs(inputs, 1, most_inputs).with_channels(0);
  for (const ValueType& input : inputs) joined.channels += input.channels;
  return {joined};
}

std::vector<Shape> Concatenate::output_shapes(std::span<const Shape> inputs,
                                              std::span<const ValueType> outputs) const {
  const int64_t images = std::ranges::max(inputs)[0];
  std::vector<Shape> repeated(inputs.begin(), inputs.end());
  for (Shape& shape : repeated) {
    if (images % shape[0] == 0) shape[0] = images;
  }
  return Layer::output_shapes(repeated, outputs);
}

void Concatenate::forward(const LayerCall& call) const {
  int64_t first = 0;
  for (const Tensor& input : call.inputs) {
    call.context.kernels().layout().copy_channels(input, 0, call.outputs[0], first, input.dim(3));
    first += input.dim(3);
  }
}

void Concatenate::backward(const LayerCall& call, const LayerGradients& gradients) const {
  LayoutKernels& kernels = call.context.kernels().layout();
  Memory& memory = call.context.memory();
  const Tensor& joined = gradients.outputs[0];
  int64_t first = 0;
  for (size_t index = 0; index < call.inputs.size(); first += call.inputs[index++].dim(3)) {
    if (!gradients.inputs[index]->wanted) continue;
    const Tensor& input = call.inputs[index];
    const Tensor part =
        memory.empty({joined.dim(0), input.dim(1), input.dim(2), input.dim(3)}, input.type());
    kernels.copy_channels(joined, first, part, 0, input.dim(3));
    const bool repeated = joined.dim(0) != input.dim(0);
    const Tensor sum = repeated ? memory.empty_like(input.spec()) : part;
    if (repeated) kernels.sum_repeats(part, sum);
    gradients.inputs[index]->add(call.context, sum);
  }
}

LayerSettings TakeChannel::settings() const {
  return {{"index", fmt::to_string(index_)}};
}

TakeChannel TakeChannel::read(const LayerSettings& settings) {
  return TakeChannel(number_setting<int>(settings, "index"));
}

std::vector<ValueType> TakeChannel::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 1, 1);
  if (index_ >= input.channels || index_ < 0) {
    throw InputError(fmt::format("there is no channel {} among {}", index_, input.channels));
  }
  return {input.with_channels(1)};
}

void TakeChannel::forward(const LayerCall& call) const {
  call.context.kernels().layout().copy_channels(call.inputs[0], index_, call.outputs[0], 0, 1);
}

void TakeChannel::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Tensor gradient =
      call.context.memory().zeros(call.inputs[0].shape(), call.inputs[0].type());
  call.context.kernels().layout().copy_channels(gradients.outputs[0], 0, gradient, index_, 1);
  gradients.inputs[0]->add(call.context, gradient);
}

}  // namespace contactnet
