#pragma once

#include <optional>
#include <utility>

#include <contactnet/layers/layer.hpp>
#include <contactnet/layers/pairs.hpp>

namespace contactnet {

// The layers that fusion leaves in a plan. No model file holds them.

/// A convolution, if there is one, and a whole epilogue, whose shortcut is the second input.
/// Weights: the convolution's kernel and bias, then the scale and shift if there are any.
class FusedPass final : public Layer {
 public:
  FusedPass(std::optional<ConvolutionShape> convolution, Activation activation,
            std::vector<WeightSpec> specs)
      : convolution_(convolution), activation_(activation), specs_(std::move(specs)) {}

  std::string_view kind() const override { return "fused_pass"; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<WeightSpec> weights(std::span<const ValueType>) const override { return specs_; }
  std::unique_ptr<Prepared> prepare(const Context& context, std::span<const Tensor> weights,
                                    DType type) const override;
  Scratch scratch(const LayerShapes& shapes) const override;
  void forward(const LayerCall& call) const override;

 private:
  std::optional<ConvolutionShape> convolution_;
  Activation activation_;
  std::vector<WeightSpec> specs_;
};

/// A Triangle whose choices and values are the two halves of one input, and a Symmetrise.
class SymmetricTriangle final : public Layer {
 public:
  explicit SymmetricTriangle(const Triangle& triangle) : triangle_(triangle) {}

  std::string_view kind() const override { return "symmetric_triangle"; }
  Domain input_domain(size_t /*index*/) const override { return Domain::pairs; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  Scratch scratch(const LayerShapes& shapes) const override;
  void forward(const LayerCall& call) const override;

 private:
  Triangle triangle_;
};

/// From a 16-bit type to float32.
class Widen final : public Layer {
 public:
  std::string_view kind() const override { return "widen"; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
};

}  // namespace contactnet
