#pragma once

// What the extended networks read of an alignment. Every figure is local to its part of the chain,
// so that a domain looks the same alone and beside others.

#include <cstdint>
#include <span>

#include <contactnet/data/alignment.hpp>
#include <contactnet/kernels/alignment.hpp>

namespace contactnet {

float depth_input(float effective_rows);

inline constexpr int64_t column_channels = 2 * state_count + 1;

/// [1, 1, L, column_channels]: the PSSM, the query's residue, and the share of gaps and the depth
/// among the rows that reach the column. `weights` has one value for each row.
Tensor column_input(const Alignment& alignment, const Tensor& pssm, std::span<const float> weights);

inline constexpr int64_t coupling_summary_channels = 5;

struct CouplingSummary {
  /// [L, L]: each pair's norm less what its two columns explain, as a standard score.
  Tensor scores;
  /// [1, L, L, coupling_summary_channels]: the plain and the corrected norm, the latter's rank, the
  /// scale of the scores, and the depth of the rows that hold the pair.
  Tensor channels;
};

/// From host tensors.
CouplingSummary summarise_covariation(const Covariation& covariation, const ChainLayout& chains);

}  // namespace contactnet
