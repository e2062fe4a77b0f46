#pragma once

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/elementwise.hpp>

namespace contactnet {

enum class Loss { binary_cross_entropy, cross_entropy };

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
  /// adam_update on every element; changes `weights`, `mean` and `square`.
  virtual void adam(const AdamStep& step, const Tensor& gradient, const Tensor& weights,
                    const Tensor& mean, const Tensor& square) = 0;
};

}  // namespace contactnet
