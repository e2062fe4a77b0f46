#pragma once

#include <contactnet/layers/layer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Sequence to pairs, [N, 1, L, 2C] to [N, L, L, C]: result(i, j, c) = x(i, c) + x(j, C + c).
/// After a 1x1 convolution it equals that convolution of both residues' joined features, without
/// the joined tensor ever existing.
class OuterSum final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "outer_sum";
  std::string_view kind() const override { return stored_kind; }
  Domain input_domain(size_t) const override { return Domain::residues; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

/// The mean of (i, j) and (j, i).
class Symmetrise final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "symmetrise";
  std::string_view kind() const override { return stored_kind; }
  Domain input_domain(size_t) const override { return Domain::pairs; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

/// Spreads features along a graph's edges: result(i) = sum over j of edges(i, j) x(j). Inputs are
/// x [N, 1, L, C] and edges [N, L, L, 1]. Followed by a 1x1 convolution it is a graph convolution.
class Propagate final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "propagate";
  std::string_view kind() const override { return stored_kind; }
  Domain input_domain(size_t index) const override {
    return index == 0 ? Domain::residues : Domain::pairs;
  }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

/// Pairs to residues: result(i, c) = sum over j of weights(i, j) x(i, j, c). Inputs are
/// x [N, L, L, C] and weights [N, L, L, 1].
class Gather final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "gather";
  std::string_view kind() const override { return stored_kind; }
  Domain input_domain(size_t) const override { return Domain::pairs; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;
};

/// Passes pair features through a third residue, which each channel chooses for itself:
/// result(i, j, c) = sum over k of softmax_k(choice(i, k, c)) x(k, j, c). If i is near k and k is
/// near j, i is not far from j, and no convolution of modest reach can see that. The inputs are
/// choice and x, each [N, L, L, C].
class Triangle final : public Layer {
 public:
  /// A longer chain has more wrong residues to spread a choice over. Beyond `plain_length` the
  /// choices are therefore multiplied by log L / log plain_length. With 0 they never are.
  explicit Triangle(int64_t plain_length = 0);
  float sharpness(int64_t length) const;

  LayerSettings settings() const override;
  static Triangle read(const LayerSettings& settings);
  static constexpr std::string_view stored_kind = "triangle";
  std::string_view kind() const override { return stored_kind; }
  Domain input_domain(size_t) const override { return Domain::pairs; }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override;
  Scratch scratch(const LayerShapes& shapes) const override;
  void forward(const LayerCall& call) const override;
  void backward(const LayerCall& call, const LayerGradients& gradients) const override;

 private:
  int64_t plain_length_;
};

}  // namespace contactnet
