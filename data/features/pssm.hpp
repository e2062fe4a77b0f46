#pragma once

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/alignment.hpp>

namespace contactnet {

/// Nats in a unit of BLOSUM62, without gaps.
inline constexpr double pssm_unit = 0.3176;

/// [L, 20] log-odds in PSI-BLAST's units of about half a bit, not rounded, in the order of
/// state_letters without the gap. A column with only the query's residue gets its BLOSUM62 row.
Tensor position_specific_scores(const Alignment& alignment);

}  // namespace contactnet
