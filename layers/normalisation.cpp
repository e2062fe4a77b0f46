#include <contactnet/layers/normalisation.hpp>

#include <fmt/format.h>

#include <cmath>

#include <contactnet/layers/checks.hpp>
#include <contactnet/layers/epilogue.hpp>

namespace contactnet {

Norm::Norm(const NormOptions& options) : options_(options) {
  const bool valid = options.epsilon > 0 && std::isfinite(options.epsilon) &&
                     options.momentum >= 0 && options.momentum <= 1;
  if (!valid) {
    throw InputError(fmt::format("a norm needs epsilon over 0 and momentum in 0..1, not {} and {}",
                                 options.epsilon, options.momentum));
  }
}

LayerSettings Norm::settings() const {
  return {{"scope", options_.scope == NormScope::batch ? "batch" : "instance"},
          {"epsilon", fmt::to_string(options_.epsilon)},
          {"momentum", fmt::to_string(options_.momentum)},
          {"activation", to_string(options_.activation)}};
}

Norm Norm::read(const LayerSettings& settings) {
  const std::string& scope = text_setting(settings, "scope");
  if (scope != "batch" && scope != "instance") refuse_setting(settings, "scope");
  return Norm({.scope = scope == "batch" ? NormScope::batch : NormScope::instance,
               .epsilon = number_setting<float>(settings, "epsilon"),
               .momentum = number_setting<float>(settings, "momentum"),
               .activation = activation_named(text_setting(settings, "activation"))});
}

std::vector<ValueType> Norm::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 1, 2);
  require_channels(inputs.back().channels, input.channels);
  return {input};
}

std::vector<WeightSpec> Norm::weights(std::span<const ValueType> inputs) const {
  const Shape shape = {inputs[0].channels};
  std::vector<WeightSpec> specs = {{"gain", shape, WeightRole::gain, options_.initial_gain},
                                   {"offset", shape, WeightRole::offset, 0}};
  if (options_.scope == NormScope::batch) {
    specs.push_back({"mean", shape, WeightRole::statistic, 0});
    specs.push_back({"variance", shape, WeightRole::statistic, 1});
  }
  return specs;
}

Scratch Norm::scratch(const LayerShapes& shapes) const {
  const Shape& input = shapes.inputs[0].shape;
  const int64_t groups = options_.scope == NormScope::instance ? input[0] : 1;
  const TensorSpec moment{{groups, input[3]}};
  const int64_t bytes =
      shapes.context.kernels().normalisation().moments_workspace(groups, input[3]);
  return with_epilogue_scratch({{moment, moment}, bytes}, options_.activation, shapes);
}

void Norm::forward(const LayerCall& call) const {
  Backend& kernels = call.context.kernels();
  const Tensor& input = call.inputs[0];
  const bool batch = options_.scope == NormScope::batch;
  Moments moments{call.scratch[0], call.scratch[1]};
  if (batch && call.mode == Mode::inference) {
    moments = {call.weights[2].reshaped({1, input.dim(3)}),
               call.weights[3].reshaped({1, input.dim(3)})};
  } else {
    kernels.normalisation().moments(input, moments, call.workspace);
  }
  if (batch && call.mode == Mode::training) {
    const float kept = options_.momentum;
    kernels.training().blend(1 - kept, moments.mean, kept, call.weights[2]);
    kernels.training().blend(1 - kept, moments.variance, kept, call.weights[3]);
  }
  forward_with_epilogue(call, {.bias = call.weights[1], .activation = options_.activation},
                        [&](const Epilogue& epilogue, const Tensor& result) {
                          kernels.normalisation().normalise(
                              input, {moments, call.weights[0], options_.epsilon}, epilogue,
                              result);
                        });
}

void Norm::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Tensor gradient = backward_through_epilogue(options_.activation, call, gradients);
  const Normalisation normalisation{
      {call.scratch[0], call.scratch[1]}, call.weights[0], options_.epsilon};
  const Tensor part = call.context.memory().empty_like(gradient.spec());
  call.context.kernels().normalisation().normalise_gradient(
      call.inputs[0], gradient, normalisation, gradients.weights[0], gradients.weights[1], part);
  gradients.inputs[0]->add(call.context, part);
}

std::vector<ValueType> Softmax::outputs(std::span<const ValueType> inputs) const {
  return {require_inputs(inputs, 1, 1)};
}

void Softmax::forward(const LayerCall& call) const {
  call.context.kernels().normalisation().softmax(call.inputs[0], 1, call.outputs[0]);
}

void Softmax::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Tensor part = call.context.memory().empty_like(call.inputs[0].spec());
  call.context.kernels().normalisation().softmax_gradient(call.outputs[0], gradients.outputs[0], 1,
                                                          part);
  gradients.inputs[0]->add(call.context, part);
}

}  // namespace contactnet
