#include <contactnet/layers/pointwise.hpp>

#include <contactnet/layers/checks.hpp>

namespace contactnet {

LayerSettings Activate::settings() const {
  return {{"activation", to_string(activation_)}};
}

Activate Activate::read(const LayerSettings& settings) {
  return Activate(activation_named(text_setting(settings, "activation")));
}

std::vector<ValueType> Activate::outputs(std::span<const ValueType> inputs) const {
  return {require_inputs(inputs, 1, 1)};
}

void Activate::forward(const LayerCall& call) const {
  call.context.kernels().pointwise().apply(call.inputs[0], {.activation = activation_},
                                           call.outputs[0]);
}

void Activate::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Tensor& at = slope_reads_input(activation_) ? call.inputs[0] : call.outputs[0];
  gradients.inputs[0]->add(call.context, call.context.network().activation_gradient(
                                             activation_, at, gradients.outputs[0]));
}

std::vector<ValueType> Add::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 2, 2);
  require_channels(inputs[1].channels, input.channels);
  return {input};
}

void Add::forward(const LayerCall& call) const {
  call.context.kernels().pointwise().apply(call.inputs[0], {.shortcut = call.inputs[1]},
                                           call.outputs[0]);
}

void Add::backward(const LayerCall& call, const LayerGradients& gradients) const {
  for (Gradient* input : gradients.inputs) input->add(call.context, gradients.outputs[0]);
}

}  // namespace contactnet
