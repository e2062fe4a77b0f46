#pragma once

#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// Which entries of a block count. Centred ones have the whole block's mean taken away.
enum class BlockPart { whole, amino_acids, centred_amino_acids };

/// `norms` [L, L]: the Frobenius norm of each block off the diagonal of
/// `blocks`, which is [21 L, 21 L] or [1, L, L, 441].
void frobenius_norms(Gpu& gpu, const Tensor& blocks, BlockPart part, const Tensor& norms);

}  // namespace contactnet::cuda
