#pragma once

#include <cstdint>

#include <contactnet/kernels/pointwise.hpp>
#include <contactnet/kernels/workspace.hpp>

namespace [[gnu::visibility("default")]] contactnet {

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
struct Filter {
  /// Of the convolution that it performs.
  ConvolutionShape shape;
  Tensor packed;
};

class ConvolutionKernels {
 public:
  virtual ~ConvolutionKernels() = default;

  /// For activations of `type`. The filter keeps no reference to `weights`.
  virtual Filter prepare_filter(const ConvolutionShape& shape, const Tensor& weights, FilterUse use,
                                DType type) = 0;
  virtual int64_t convolve_workspace(const ConvolutionShape& shape, const TensorSpec& input) = 0;
  virtual void convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue,
                        const Tensor& result, Workspace workspace) = 0;
  /// Adds the gradient of the convolution's weights to `total`.
  virtual void add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                                   const Tensor& output_gradient, const Tensor& total) = 0;
};

}  // namespace contactnet
