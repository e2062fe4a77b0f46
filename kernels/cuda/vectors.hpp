#pragma once

// Float32 tensors as flat vectors.

#include <span>
#include <vector>

#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// Of `vector` with each of `others`, summed in double. Waits for the device.
std::vector<double> dot_products(Gpu& gpu, const Tensor& vector, std::span<const Tensor> others);

/// result = sum of factors[k] * vectors[k]; it may be one of the vectors.
void combine(Gpu& gpu, std::span<const float> factors, std::span<const Tensor> vectors,
             const Tensor& result);

}  // namespace contactnet::cuda
