#pragma once

// A frozen transformer's layers. They take float32 on any device, and have no backward pass.

#include <contactnet/layers/layer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Looks up each token's number, its one channel. Weights: table [vocabulary, width].
class Embedding final : public Layer {
 public:
  Embedding(int64_t vocabulary, int64_t width);

  static constexpr std::string_view stored_kind = "embedding";
  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override;
  static Embedding read(const LayerSettings& settings);
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;

 private:
  int64_t vocabulary_;
  int64_t width_;
};

/// Normalises each pixel over its channels. Weights: gain [C], offset [C].
class LayerNorm final : public Layer {
 public:
  explicit LayerNorm(float epsilon);

  static constexpr std::string_view stored_kind = "layer_norm";
  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override;
  static LayerNorm read(const LayerSettings& settings);
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;

 private:
  float epsilon_;
};

enum class MatrixForm {
  exact,
  /// Given in float32, and compressed for the device when a plan is made.
  rounded,
  /// Given as the bytes that a CPU's TransformerKernels::compress made; for a CPU only.
  packed
};

struct LinearOptions {
  int64_t outputs = 0;
  Activation activation = Activation::identity;
  MatrixForm form = MatrixForm::exact;
};

/// activation(x matrix' + bias + shortcut), where the shortcut is an optional second input.
/// Weights: matrix [outputs, inputs], bias [outputs].
class Linear final : public Layer {
 public:
  explicit Linear(const LinearOptions& options) : options_(options) {}

  static constexpr std::string_view stored_kind = "linear";
  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override;
  static Linear read(const LayerSettings& settings);
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const ValueType> inputs) const override;
  std::unique_ptr<Prepared> prepare(const Context& context, std::span<const Tensor> weights,
                                    DType type) const override;
  Scratch scratch(const LayerShapes& shapes) const override;
  void forward(const LayerCall& call) const override;

 private:
  LinearOptions options_;
};

/// Attention among residues, which also projects its maps onto pair features, so that they need not
/// be kept. Inputs: queries, keys, values, rotation, counted, and optionally earlier pairs;
/// outputs: attended, pairs and totals, all as in kernels/transformer.hpp. Weights: projection
/// [heads, features].
class RotaryAttention final : public Layer {
 public:
  RotaryAttention(int64_t heads, int64_t features) : heads_(heads), features_(features) {}

  static constexpr std::string_view stored_kind = "rotary_attention";
  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override;
  static RotaryAttention read(const LayerSettings& settings);
  Domain input_domain(size_t index) const override;
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const ValueType> inputs) const override;
  Scratch scratch(const LayerShapes& shapes) const override;
  void forward(const LayerCall& call) const override;

 private:
  int64_t heads_;
  int64_t features_;
};

/// Gives what RotaryAttention's pairs would be if each map had first been added to its transpose
/// and had its average product taken off. Inputs: the pairs, and all the maps' totals. Weights:
/// projection [maps, features], the attention layers' in a row.
class ProductCorrection final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "product_correction";
  std::string_view kind() const override { return stored_kind; }
  Domain input_domain(size_t index) const override;
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const ValueType> inputs) const override;
  Scratch scratch(const LayerShapes& shapes) const override;
  void forward(const LayerCall& call) const override;
};

}  // namespace contactnet
