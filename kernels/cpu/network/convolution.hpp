#pragma once

#include <contactnet/kernels/convolution.hpp>
#include <contactnet/kernels/cpu/workers.hpp>

namespace contactnet::cpu {

/// One way to compute convolutions. `taps` are weights with their outputs padded:
/// [height * width, inputs, padded(outputs)].
struct ConvolutionMethod {
  /// Taps to the form that `convolve` reads.
  Tensor (*pack)(const Workers&, const ConvolutionShape&, const Tensor& taps);
  /// What `convolve` needs for each thread, as a row of `scratch`.
  int64_t (*scratch_floats)(const ConvolutionShape&);
  void (*convolve)(const Workers&, const ConvolutionShape&, const Tensor& input,
                   const Tensor& packed, const Epilogue&, const Tensor& result,
                   const Tensor& scratch);
  /// The gradient of the taps.
  Tensor (*tap_gradient)(const Workers&, const ConvolutionShape&, const Tensor& input,
                         const Tensor& output_gradient);
};

/// For any shape.
ConvolutionMethod direct_convolution();

/// For 3x3 or 5x5, at any dilation.
ConvolutionMethod winograd_convolution(int kernel);

/// Adds entries 1 and later of the first axis to entry 0, in order, and returns that.
Tensor sum_parts(const Workers& workers, const Tensor& parts);

}  // namespace contactnet::cpu
