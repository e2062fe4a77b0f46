#pragma once

#include <contactnet/kernels/backend.hpp>

namespace [[gnu::visibility("default")]] contactnet {

enum class Transpose { none, left, right };

/// The commonest kernels in short form, for training loops and backward passes: results come from
/// the device's memory. Each is described with its family. The back end must outlive this.
class Operations {
 public:
  explicit Operations(Backend& backend) : backend_(backend) {}

  /// Returns `input` itself if it has that type already.
  Tensor convert(const Tensor& input, DType type) const;
  Tensor apply(const Tensor& input, const Epilogue& epilogue) const;
  Tensor activation_gradient(Activation activation, const Tensor& at,
                             const Tensor& output_gradient) const;
  Tensor convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue) const;
  Tensor symmetrise(const Tensor& input) const;
  Tensor transpose(const Tensor& input) const;
  /// [B, M, K] times [B, K, N], either of which may be stored transposed.
  Tensor multiply(const Tensor& left, const Tensor& right, Transpose transpose) const;

  /// Returns the gradient.
  Tensor add_loss(Loss loss, const Tensor& logits, const Tensor& targets, const Tensor& weights,
                  const Tensor& total) const;
  void blend(float source_factor, const Tensor& source, float target_factor,
             const Tensor& target) const {
    backend_.training().blend(source_factor, source, target_factor, target);
  }
  double sum_of_squares(const Tensor& input) const {
    return backend_.training().sum_of_squares(input);
  }
  void adam(const AdamStep& step, const Tensor& gradient, const Tensor& weights, const Tensor& mean,
            const Tensor& square) const {
    const WeightPart whole{.rows = weights.size()};
    backend_.training().adam({&whole, 1}, step, gradient, weights, mean, square);
  }

 private:
  Backend& backend_;
};

}  // namespace contactnet
