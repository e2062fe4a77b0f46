#pragma once

// cuSOLVER, on symmetric float32 matrices.

#include <optional>

#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// Both hold doubles. Each row of `vectors` is one eigenvector.
struct Eigenpairs {
  Tensor values;
  Tensor vectors;
};

/// In double, because float32 eigenvalues near zero are only as exact as the largest is, and the
/// precision matrix magnifies their error a hundredfold. Nothing if cuSOLVER refuses the order (it
/// does above about 23,000), has too little memory, or does not converge.
std::optional<Eigenpairs> try_eigendecomposition(Gpu& gpu, const Tensor& matrix);

/// The inverse of a positive definite matrix, which is overwritten.
Tensor cholesky_inverse(Gpu& gpu, const Tensor& matrix);

}  // namespace contactnet::cuda
