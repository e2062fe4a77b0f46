#include <contactnet/layers/convolution.hpp>

#include <fmt/format.h>

#include <cmath>

#include <contactnet/layers/checks.hpp>
#include <contactnet/layers/settings.hpp>

namespace contactnet {

Convolution::Convolution(const ConvolutionOptions& options) : options_(options) {
  constexpr int widest = 31;
  constexpr int most_dilation = 1024;
  for (const int extent : {options.height, options.width}) {
    if (extent < 1 || extent > widest || extent % 2 == 0) {
      throw InputError(fmt::format("a kernel's size must be odd, 1 to {}, not {}", widest, extent));
    }
  }
  if (options.dilation < 1 || options.dilation > most_dilation) {
    throw InputError(
        fmt::format("a dilation must be 1 to {}, not {}", most_dilation, options.dilation));
  }
}

ConvolutionShape Convolution::shape(int64_t inputs) const {
  return {options_.height, options_.width, options_.dilation, inputs, options_.outputs};
}

LayerSettings Convolution::settings() const {
  return {{"outputs", fmt::to_string(options_.outputs)},
          {"height", fmt::to_string(options_.height)},
          {"width", fmt::to_string(options_.width)},
          {"dilation", fmt::to_string(options_.dilation)},
          {"activation", to_string(options_.activation)}};
}

int64_t Convolution::output_channels(std::span<const int64_t> inputs) const {
  require_inputs(inputs, 1, 2);
  if (inputs.size() == 2) require_channels(inputs[1], options_.outputs);
  return options_.outputs;
}

std::vector<WeightSpec> Convolution::weights(std::span<const int64_t> inputs) const {
  const auto fan_in = static_cast<float>(inputs[0] * options_.height * options_.width);
  return {{"kernel", shape(inputs[0]).weights(), WeightRole::kernel,
           options_.initial_gain / std::sqrt(fan_in)},
          {"bias", {options_.outputs}, WeightRole::offset, 0}};
}

Tensor Convolution::forward(LayerCall& call) const {
  NetworkKernels& kernels = call.context.network();
  const Tensor& input = call.inputs[0];
  const auto filter = kernels.prepare_filter(shape(input.dim(3)), call.weights[0],
                                             FilterUse::forward, input.type());
  return kernels.convolve(input, *filter,
                          {.bias = call.weights[1],
                           .shortcut = checked_shortcut(call.inputs, options_.outputs),
                           .activation = options_.activation});
}

void Convolution::backward(const LayerCall& call, const LayerGradients& gradients) const {
  NetworkKernels& kernels = call.context.network();
  const Tensor& input = call.inputs[0];
  const Tensor gradient = backward_through_epilogue(options_.activation, call, gradients);
  kernels.add_channel_sums(gradient, gradients.weights[1]);
  kernels.add_filter_gradient(shape(input.dim(3)), input, gradient, gradients.weights[0]);

  Gradient& to_input = *gradients.inputs[0];
  if (!to_input.wanted) return;
  const auto filter = kernels.prepare_filter(shape(input.dim(3)), call.weights[0],
                                             FilterUse::input_gradient, input.type());
  to_input.sum = kernels.convolve(gradient, *filter, {.shortcut = to_input.sum});
}

}  // namespace contactnet
