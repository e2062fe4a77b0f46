#include <contactnet/layers/normalisation.hpp>

#include <fmt/format.h>

#include <cmath>

#include <contactnet/layers/checks.hpp>
#include <contactnet/layers/settings.hpp>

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

int64_t Norm::output_channels(std::span<const int64_t> inputs) const {
  require_inputs(inputs, 1, 2);
  require_channels(inputs.back(), inputs[0]);
  return inputs[0];
}

std::vector<WeightSpec> Norm::weights(std::span<const int64_t> inputs) const {
  const Shape shape = {inputs[0]};
  std::vector<WeightSpec> specs = {{"gain", shape, WeightRole::gain, options_.initial_gain},
                                   {"offset", shape, WeightRole::offset, 0}};
  if (options_.scope == NormScope::batch) {
    specs.push_back({"mean", shape, WeightRole::statistic, 0});
    specs.push_back({"variance", shape, WeightRole::statistic, 1});
  }
  return specs;
}

Tensor Norm::forward(LayerCall& call) const {
  NetworkKernels& kernels = call.context.network();
  const Tensor& input = call.inputs[0];
  const int64_t channels = input.dim(3);
  Moments moments;
  if (options_.scope == NormScope::instance) {
    moments = kernels.moments(input, input.dim(0));
  } else if (call.mode == Mode::inference) {
    moments = {call.weights[2].reshaped({1, channels}), call.weights[3].reshaped({1, channels})};
  } else {
    moments = kernels.moments(input, 1);
    kernels.blend(1 - options_.momentum, moments.mean, options_.momentum, call.weights[2]);
    kernels.blend(1 - options_.momentum, moments.variance, options_.momentum, call.weights[3]);
  }
  call.saved = {moments.mean, moments.variance};
  return kernels.normalise(input, {moments, call.weights[0], options_.epsilon},
                           {.bias = call.weights[1],
                            .shortcut = checked_shortcut(call.inputs, channels),
                            .activation = options_.activation});
}

void Norm::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Tensor gradient = backward_through_epilogue(options_.activation, call, gradients);
  const Normalisation normalisation{
      {call.saved[0], call.saved[1]}, call.weights[0], options_.epsilon};
  gradients.inputs[0]->add(call.context, call.context.network().normalise_gradient(
                                             call.inputs[0], gradient, normalisation,
                                             gradients.weights[0], gradients.weights[1]));
}

}  // namespace contactnet
