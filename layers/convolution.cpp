#include <contactnet/layers/convolution.hpp>

#include <fmt/format.h>

#include <cmath>
#include <memory>

#include <contactnet/layers/checks.hpp>
#include <contactnet/layers/epilogue.hpp>

namespace contactnet {
namespace {

struct PreparedConvolution final : Prepared {
  Filter filter;
  Tensor bias;
};

}  // namespace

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

Convolution Convolution::read(const LayerSettings& settings) {
  return Convolution({.outputs = number_setting<int64_t>(settings, "outputs"),
                      .height = number_setting<int>(settings, "height"),
                      .width = number_setting<int>(settings, "width"),
                      .dilation = number_setting<int>(settings, "dilation"),
                      .activation = activation_named(text_setting(settings, "activation"))});
}

std::vector<ValueType> Convolution::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 1, 2);
  if (inputs.size() == 2) require_channels(inputs[1].channels, options_.outputs);
  return {input.with_channels(options_.outputs)};
}

std::vector<WeightSpec> Convolution::weights(std::span<const ValueType> inputs) const {
  const int64_t channels = inputs[0].channels;
  const auto fan_in = static_cast<float>(channels * options_.height * options_.width);
  return {{"kernel", shape(channels).weights(), WeightRole::kernel,
           options_.initial_gain / std::sqrt(fan_in)},
          {"bias", {options_.outputs}, WeightRole::offset, 0}};
}

std::unique_ptr<Prepared> Convolution::prepare(const Context& context,
                                               std::span<const Tensor> weights, DType type) const {
  auto prepared = std::make_unique<PreparedConvolution>();
  prepared->filter = context.kernels().convolution().prepare_filter(
      shape(weights[0].dim(2)), context.memory().to_device(weights[0]), FilterUse::forward, type);
  prepared->bias = context.memory().to_device(weights[1]);
  return prepared;
}

Scratch Convolution::scratch(const LayerShapes& shapes) const {
  const TensorSpec& input = shapes.inputs[0];
  const int64_t bytes =
      shapes.context.kernels().convolution().convolve_workspace(shape(input.shape[3]), input);
  return with_epilogue_scratch({.workspace_bytes = bytes}, options_.activation, shapes);
}

void Convolution::forward(const LayerCall& call) const {
  const auto& prepared = dynamic_cast<const PreparedConvolution&>(*call.prepared);
  forward_with_epilogue(call, {.bias = prepared.bias, .activation = options_.activation},
                        [&](const Epilogue& epilogue, const Tensor& result) {
                          call.context.kernels().convolution().convolve(
                              call.inputs[0], prepared.filter, epilogue, result, call.workspace);
                        });
}

void Convolution::backward(const LayerCall& call, const LayerGradients& gradients) const {
  ConvolutionKernels& kernels = call.context.kernels().convolution();
  const Tensor& input = call.inputs[0];
  const Tensor gradient =
      backward_through_epilogue(options_.activation, call, gradients, gradients.weights[1]);
  kernels.add_filter_gradient(shape(input.dim(3)), input, gradient, gradients.weights[0]);

  Gradient& to_input = *gradients.inputs[0];
  if (!to_input.wanted) return;
  const Filter filter = kernels.prepare_filter(shape(input.dim(3)), call.weights[0],
                                               FilterUse::input_gradient, input.type());
  to_input.sum = call.context.network().convolve(gradient, filter, {.shortcut = to_input.sum});
}

}  // namespace contactnet
