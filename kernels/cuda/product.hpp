#pragma once

#include <contactnet/kernels/cuda/gpu.hpp>
#include <contactnet/kernels/operations.hpp>

namespace contactnet::cuda {

struct ProductOptions {
  Transpose transpose = Transpose::none;
  float factor = 1;
  /// With 0, what the result held does not matter.
  float kept = 0;
};

/// result = factor * left * right + kept * result, for row-major matrices of one type or batches of
/// them, summed in float32. The result must not overlap the other two.
void multiply_into(Gpu& gpu, const Tensor& left, const Tensor& right, const Tensor& result,
                   const ProductOptions& options = {});

}  // namespace contactnet::cuda
