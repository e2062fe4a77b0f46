#pragma once

#include <contactnet/layers/layer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Batch norm takes moments over the batch in training and uses their moving averages in
/// inference. Instance norm always takes each image's own.
enum class NormScope { batch, instance };

struct NormOptions {
  NormScope scope = NormScope::batch;
  float epsilon = 1e-3F;
  float momentum = 0.99F;
  Activation activation = Activation::identity;
  /// The gain's first value. Not stored.
  float initial_gain = 1;
};

/// activation((x - mean) / sqrt(variance + epsilon) * gain + offset + shortcut), where the shortcut
/// is an optional second input. Weights, each [C]: gain, offset, and for batch norm the moving
/// mean and variance.
class Norm final : public Layer {
 public:
  explicit Norm(const NormOptions& options = {});

  const NormOptions& options() const { return options_; }

  static constexpr std::string_view stored_kind = "norm";
  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override;
  static Norm read(const LayerSettings& settings);
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const ValueType> inputs) const override;
  Scratch scratch(const LayerShapes& shapes) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;

 private:
  NormOptions options_;
};

/// Over the channels.
class Softmax final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "softmax";
  std::string_view kind() const override { return stored_kind; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

}  // namespace contactnet
