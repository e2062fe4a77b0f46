#pragma once

// Our own convolution on tensor cores, which does its whole epilogue in the same pass.

#include <contactnet/kernels/convolution.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// Its filters are tiles of this many outputs by as many inputs.
constexpr int filter_tile = 16;

/// It takes the 16-bit convolutions whose time is as much memory traffic as arithmetic. The others
/// are better left to cuDNN.
bool suits_fused_convolution(const ConvolutionShape& shape, DType type);

/// The filter is [taps, input tiles, output tiles, outputs, inputs], padded with zeros.
void fused_convolution(Gpu& gpu, const Tensor& input, const Filter& filter,
                       const Epilogue& epilogue, const Tensor& result);

}  // namespace contactnet::cuda
