#pragma once

#include <contactnet/core/observer.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// precision_spectrum of a symmetric matrix, from float32 matrix products alone. It overwrites
/// `covariance`, and holds five more matrices of that size at most, the result among them.
Tensor precision_by_products(Gpu& gpu, const Tensor& covariance, const Observer& observer);

}  // namespace contactnet::cuda
