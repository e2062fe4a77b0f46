#pragma once

#include <contactnet/kernels/cuda/alignment/matrices.hpp>

namespace contactnet::cuda {

/// Replaces the lower triangle of a positive definite matrix with its inverse's, and spoils the
/// upper. The order is a multiple of tile_side, and no eigenvalue is below 1e-5. It holds one more
/// matrix of that size, and waits for the device.
void invert_lower(Gpu& gpu, const Matrix& matrix);

}  // namespace contactnet::cuda
