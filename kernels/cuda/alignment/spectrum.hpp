#pragma once

#include <contactnet/core/observer.hpp>
#include <contactnet/kernels/cuda/alignment/matrices.hpp>

namespace contactnet::cuda {

/// A smoothed covariance has no eigenvalue below -1/4, so this makes it positive definite.
constexpr float covariance_shift = 0.52F;

/// precision_spectrum of a covariance S, as split_storage, to about 6e-4. `shifted` holds the lower
/// triangle of S + covariance_shift I, and is overwritten. It holds four more matrices of that
/// size.
Tensor precision_of(Gpu& gpu, const Matrix& shifted, const Observer& observer);

}  // namespace contactnet::cuda
