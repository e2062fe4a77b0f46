#pragma once

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/elementwise.hpp>

namespace [[gnu::visibility("default")]] contactnet {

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

/// Single passes over activations.
class PointwiseKernels {
 public:
  virtual ~PointwiseKernels() = default;

  /// Between float32 and a 16-bit float type.
  virtual void convert(const Tensor& input, const Tensor& result) = 0;
  virtual void apply(const Tensor& input, const Epilogue& epilogue, const Tensor& result) = 0;
  /// result = output_gradient * activation_slope(at). It may be `output_gradient`.
  virtual void activation_gradient(Activation activation, const Tensor& at,
                                   const Tensor& output_gradient, const Tensor& result) = 0;
  /// Adds the sum over N, H and W to `total`, [C].
  virtual void add_channel_sums(const Tensor& input, const Tensor& total) = 0;
  /// Those two in turn, which a device may do in one pass.
  virtual void activation_gradient_with_sums(Activation activation, const Tensor& at,
                                             const Tensor& output_gradient, const Tensor& result,
                                             const Tensor& total) {
    activation_gradient(activation, at, output_gradient, result);
    add_channel_sums(result, total);
  }
};

}  // namespace contactnet
