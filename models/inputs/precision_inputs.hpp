#pragma once

// A network reads the precision matrix either as it is, in the input "precision", or as a digest:
// "couplings" (the matrix without its large diagonal blocks), "precision_pairs" (block norms) and
// "precision_residues" (the diagonal, which reflects each column's composition). The digest is
// made from the matrix alone, and is learnt from far more quickly.

#include <contactnet/data/alignment.hpp>
#include <contactnet/kernels/context.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>

namespace contactnet {

inline constexpr int64_t precision_channels = int64_t{state_count} * state_count;

inline constexpr int64_t precision_pair_channels = 4 + position_channels;
inline constexpr int64_t precision_residue_channels = state_count + 1;

/// From precision_norms and precision_diagonal.
Tensor precision_pair_input(const Tensor& norms);
Tensor precision_residue_input(const Tensor& diagonal);

/// Zeroes the blocks (i, i) of [1, L, L, 441], which is in `memory`.
void clear_diagonal_blocks(const Context& context, const Tensor& precision);

}  // namespace contactnet
