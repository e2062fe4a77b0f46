#pragma once

#include <cstdint>
#include <memory>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/elementwise.hpp>

namespace contactnet {

/// A cross-correlation of stride 1 with odd extents, zero-padded to keep the input's size. Its
/// weights are [height, width, inputs, outputs], as in Keras.
struct ConvolutionShape {
  int height = 1;
  int width = 1;
  int dilation = 1;
  int64_t inputs = 0;
  int64_t outputs = 0;

  Shape weights() const { return {height, width, inputs, outputs}; }
};

/// `input_gradient` flips the taps and swaps inputs with outputs, so that convolving an output's
/// gradient gives the input's.
enum class FilterUse { forward, input_gradient };

/// Weights in the layout that the device which prepared them wants.
class Filter {
 public:
  virtual ~Filter() = default;
};

/// What follows a kernel in the same pass: activation(x + bias + shortcut) * scale + shift.
/// Absent tensors are left out; scale and shift come together.
struct Epilogue {
  /// [C]; or, after a convolution, [border_cases(height), border_cases(width), C].
  Tensor bias;
  /// Shaped like the result.
  Tensor shortcut;
  Activation activation = Activation::identity;
  Tensor scale;
  Tensor shift;
};

/// Mean and biased variance, each [groups, C]. One group spans the batch; N groups are one an
/// image.
struct Moments {
  Tensor mean;
  Tensor variance;
};

/// (x - mean) / sqrt(variance + epsilon) * gain, with gain [C]. The offset is an epilogue's bias.
struct Normalisation {
  Moments moments;
  Tensor gain;
  float epsilon = 1e-3F;
};

enum class Transpose { none, left, right };
enum class Loss { binary_cross_entropy, cross_entropy };

/// The operations that layers, losses and optimisers are made of.
///
/// Every tensor is on this device. Activations are [N, H, W, C] (a sequence has H = 1) and results
/// take their type: float32, or on a GPU also float16 or bfloat16. Weights, statistics, their
/// gradients, losses and optimiser state are float32. Arguments are left unchanged unless said,
/// and the layers have checked their shapes.
class NetworkKernels {
 public:
  virtual ~NetworkKernels() = default;

  /// Between float32 and a 16-bit type. Returns `input` itself if it has that type already.
  virtual Tensor convert(const Tensor& input, DType type) = 0;

  /// For activations of `type`. The filter keeps no reference to `weights`.
  virtual std::unique_ptr<Filter> prepare_filter(const ConvolutionShape& shape,
                                                 const Tensor& weights, FilterUse use,
                                                 DType type) = 0;
  virtual Tensor convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue) = 0;
  /// Adds the gradient of the convolution's weights to `total`.
  virtual void add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                                   const Tensor& output_gradient, const Tensor& total) = 0;

  virtual Tensor apply(const Tensor& input, const Epilogue& epilogue) = 0;
  /// output_gradient * activation_slope(output).
  virtual Tensor activation_gradient(Activation activation, const Tensor& output,
                                     const Tensor& output_gradient) = 0;
  /// Adds the sum over N, H and W to `total`, [C].
  virtual void add_channel_sums(const Tensor& input, const Tensor& total) = 0;

  virtual Moments moments(const Tensor& input, int64_t groups) = 0;
  virtual Tensor normalise(const Tensor& input, const Normalisation& normalisation,
                           const Epilogue& epilogue) = 0;
  /// The input's gradient, where the moments are the input's own. Adds to the two totals, [C].
  virtual Tensor normalise_gradient(const Tensor& input, const Tensor& output_gradient,
                                    const Normalisation& normalisation, const Tensor& gain_total,
                                    const Tensor& offset_total) = 0;

  /// Writes `count` channels of `source` into `target`, which has the same pixels.
  virtual void copy_channels(const Tensor& source, int64_t source_first, const Tensor& target,
                             int64_t target_first, int64_t count) = 0;
  /// Image n of the result is image n / times of the input.
  virtual Tensor repeat(const Tensor& input, int64_t times) = 0;
  /// The gradient of repeat: sums each run of `times` images.
  virtual Tensor sum_repeats(const Tensor& input, int64_t times) = 0;

  /// [N, 1, L, 2C] to [N, L, L, C]: result(i, j, c) = input(i, c) + input(j, C + c).
  virtual Tensor outer_sum(const Tensor& input) = 0;
  virtual Tensor outer_sum_gradient(const Tensor& output_gradient) = 0;
  /// The mean of (i, j) and (j, i) in [N, L, L, C]. It is its own gradient.
  virtual Tensor symmetrise(const Tensor& input) = 0;

  /// Over the channels.
  virtual Tensor softmax(const Tensor& input) = 0;
  virtual Tensor softmax_gradient(const Tensor& output, const Tensor& output_gradient) = 0;

  /// [B, M, N] to [B, N, M].
  virtual Tensor transpose(const Tensor& input) = 0;
  /// [B, M, K] times [B, K, N], either of which may be stored transposed.
  virtual Tensor multiply(const Tensor& left, const Tensor& right, Transpose transpose) = 0;

  /// Adds the weighted sum of the pixels' losses to `total`, [1], and returns its gradient.
  /// `logits` and `targets` are float32 [..., C]; `weights` has one value a pixel, and a pixel of
  /// weight 0 counts for nothing. Binary cross-entropy sums over the channels; cross-entropy takes
  /// their softmax, against targets that sum to 1.
  virtual Tensor add_loss(Loss loss, const Tensor& logits, const Tensor& targets,
                          const Tensor& weights, const Tensor& total) = 0;

  /// target = source_factor * source + target_factor * target, in float32. They may be one tensor.
  virtual void blend(float source_factor, const Tensor& source, float target_factor,
                     const Tensor& target) = 0;
  /// Of a float32 tensor. Waits for the device.
  virtual double sum_of_squares(const Tensor& input) = 0;
  /// adam_update on every element; changes `weights`, `mean` and `square`.
  virtual void adam(const AdamStep& step, const Tensor& gradient, const Tensor& weights,
                    const Tensor& mean, const Tensor& square) = 0;
};

}  // namespace contactnet
