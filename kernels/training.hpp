#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/elementwise.hpp>

namespace [[gnu::visibility("default")]] contactnet {

enum class Loss { binary_cross_entropy, cross_entropy };

/// A row-major matrix within the flat arrays of weights, of their gradients and of their state.
struct WeightPart {
  int64_t offset = 0;
  int64_t rows = 0;
  int64_t columns = 1;
};

struct MuonStep {
  float learning_rate = 1e-3F;
  float momentum = 0.9F;
};

/// X <- linear X + X (cubic G + quintic G G), with G = X'X, brings singular values that are all at
/// most 1 near to 1.
struct NewtonSchulz {
  static constexpr int steps = 5;
  static constexpr float linear = 3.4445F;
  static constexpr float cubic = -4.775F;
  static constexpr float quintic = 2.0315F;
};

CONTACTNET_HOST_DEVICE float muon_normaliser(double sum_of_squares) {
  return 1 / (static_cast<float>(sqrt(sum_of_squares)) + 1e-12F);
}

/// Gives an orthogonal matrix's entries the size of Adam's steps.
CONTACTNET_HOST_DEVICE float muon_step_size(int64_t rows, int64_t columns) {
  return 0.2F * sqrtf(static_cast<float>(rows > columns ? rows : columns));
}

/// Losses and the parts of optimisers. Every tensor is float32.
class TrainingKernels {
 public:
  virtual ~TrainingKernels() = default;

  /// Adds the weighted sum of the pixels' losses to `total`, [1], and writes its gradient.
  /// `logits` and `targets` are [..., C]; `weights` has one value a pixel, and a pixel of weight 0
  /// counts for nothing. Binary cross-entropy sums over the channels; cross-entropy takes their
  /// softmax, against targets that sum to 1.
  virtual void add_loss(Loss loss, const Tensor& logits, const Tensor& targets,
                        const Tensor& weights, const Tensor& total, const Tensor& gradient) = 0;

  /// target = source_factor * source + target_factor * target. They may be one tensor.
  virtual void blend(float source_factor, const Tensor& source, float target_factor,
                     const Tensor& target) = 0;
  /// Waits for the device.
  virtual double sum_of_squares(const Tensor& input) = 0;

  // These three change the parts, and leave the rest of the arrays alone.

  /// weights *= factor.
  virtual void decay(std::span<const WeightPart> parts, float factor, const Tensor& weights) = 0;
  /// adam_update on every element; changes `weights`, `mean` and `square`.
  virtual void adam(std::span<const WeightPart> parts, const AdamStep& step, const Tensor& gradient,
                    const Tensor& weights, const Tensor& mean, const Tensor& square) = 0;
  /// Steps along each part's momentum, with Nesterov's look ahead, once NewtonSchulz has made that
  /// nearly orthogonal. Changes `weights` and `momentum`, and spoils `gradient`.
  virtual void muon(std::span<const WeightPart> parts, const MuonStep& step, const Tensor& gradient,
                    const Tensor& weights, const Tensor& momentum) = 0;
};

}  // namespace contactnet
