#pragma once

// cuSOLVER, on symmetric float32 matrices.

#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// Replaces each row of `matrix` by an eigenvector, and returns their eigenvalues. Returns no
/// tensor, and may leave anything in `matrix`, if cuSOLVER refuses the order (it does above about
/// 23,000), has too little memory, or does not converge.
Tensor try_eigendecomposition(Gpu& gpu, const Tensor& matrix);

/// The inverse of a positive definite matrix, which is overwritten.
Tensor cholesky_inverse(Gpu& gpu, const Tensor& matrix);

}  // namespace contactnet::cuda
