#pragma once

// Weights, to and from the layouts that the two kinds of convolution want.

#include <contactnet/kernels/convolution.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// cuDNN's are [outputs, height, width, inputs]. Its tensor-core engines want channels in multiples
/// of 8, so they are padded with zeros.
Shape cudnn_filter_shape(const ConvolutionShape& shape);

Filter pack_filter(Gpu& gpu, const ConvolutionShape& shape, const Tensor& weights, FilterUse use,
                   DType type);

/// Adds a filter of cuDNN's to `total`, which is laid out as weights are.
void add_cudnn_filter(Gpu& gpu, const ConvolutionShape& shape, const Tensor& packed,
                      const Tensor& total);

}  // namespace contactnet::cuda
