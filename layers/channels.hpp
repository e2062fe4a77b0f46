#pragma once

#include <contactnet/layers/layer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Joins its inputs' channels. An input with fewer images than the others has each one repeated,
/// which is how several maps of a target share what depends on its alignment alone.
class Concatenate final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "concatenate";
  std::string_view kind() const override { return stored_kind; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  std::vector<Shape> output_shapes(std::span<const Shape> inputs,
                                   std::span<const ValueType> outputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

/// One channel of its input.
class TakeChannel final : public Layer {
 public:
  explicit TakeChannel(int index) : index_(index) {}

  static constexpr std::string_view stored_kind = "take_channel";
  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override;
  static TakeChannel read(const LayerSettings& settings);
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;

 private:
  int index_;
};

}  // namespace contactnet
