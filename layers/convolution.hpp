#pragma once

#include <contactnet/layers/layer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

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

  static constexpr std::string_view stored_kind = "convolution";
  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override;
  static Convolution read(const LayerSettings& settings);
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const ValueType> inputs) const override;
  std::unique_ptr<Prepared> prepare(const Context& context, std::span<const Tensor> weights,
                                    DType type) const override;
  Scratch scratch(const LayerShapes& shapes) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;

 private:
  ConvolutionOptions options_;
};

}  // namespace contactnet
