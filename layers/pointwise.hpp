#pragma once

#include <contactnet/layers/layer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// An activation by itself.
class Activate final : public Layer {
 public:
  explicit Activate(Activation activation) : activation_(activation) {}

  Activation activation() const { return activation_; }

  static constexpr std::string_view stored_kind = "activate";
  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override;
  static Activate read(const LayerSettings& settings);
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;

 private:
  Activation activation_;
};

/// The sum of two inputs of one shape.
class Add final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "add";
  std::string_view kind() const override { return stored_kind; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

}  // namespace contactnet
