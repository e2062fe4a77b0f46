#pragma once

#include <contactnet/layers/layer.hpp>

namespace contactnet {

/// ELU, ReLU or sigmoid.
class Activate final : public Layer {
 public:
  explicit Activate(Activation activation) : activation_(activation) {}

  Activation activation() const { return activation_; }

  LayerSettings settings() const override;
  std::string_view kind() const override { return "activate"; }
  int64_t output_channels(std::span<const int64_t> inputs) const override;
  Tensor forward(LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;

 private:
  Activation activation_;
};

/// The sum of two inputs of one shape.
class Add final : public Layer {
 public:
  std::string_view kind() const override { return "add"; }
  int64_t output_channels(std::span<const int64_t> inputs) const override;
  Tensor forward(LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

/// Joins its inputs' channels. An input with fewer images than the others has each one repeated,
/// which is how several maps of a target share what depends on its alignment alone.
class Concatenate final : public Layer {
 public:
  std::string_view kind() const override { return "concatenate"; }
  int64_t output_channels(std::span<const int64_t> inputs) const override;
  Tensor forward(LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

/// One channel of its input.
class TakeChannel final : public Layer {
 public:
  explicit TakeChannel(int index) : index_(index) {}

  std::string_view kind() const override { return "take_channel"; }
  LayerSettings settings() const override;
  int64_t output_channels(std::span<const int64_t> inputs) const override;
  Tensor forward(LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;

 private:
  int index_;
};

/// Over the channels.
class Softmax final : public Layer {
 public:
  std::string_view kind() const override { return "softmax"; }
  int64_t output_channels(std::span<const int64_t> inputs) const override;
  Tensor forward(LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

}  // namespace contactnet
