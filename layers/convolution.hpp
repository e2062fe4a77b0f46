#pragma once

#include <contactnet/layers/layer.hpp>

namespace contactnet {

struct ConvolutionOptions {
  int64_t outputs = 0;
  /// Odd. A sequence is convolved with a height of 1.
  int height = 1;
  int width = 1;
  int dilation = 1;
  Activation activation = Activation::identity;
  /// Scales the kernel's first values. Not stored.
  float initial_gain = 1;
};

/// activation(kernel * x + bias + shortcut), where the shortcut is an optional second input.
/// Weights: kernel [height, width, inputs, outputs], bias [outputs].
class Convolution final : public Layer {
 public:
  explicit Convolution(const ConvolutionOptions& options);

  const ConvolutionOptions& options() const { return options_; }
  ConvolutionShape shape(int64_t inputs) const;

  std::string_view kind() const override { return "convolution"; }
  LayerSettings settings() const override;
  int64_t output_channels(std::span<const int64_t> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const int64_t> inputs) const override;
  Tensor forward(LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;

 private:
  ConvolutionOptions options_;
};

}  // namespace contactnet
