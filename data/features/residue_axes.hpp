#pragma once

#include <cstdint>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

inline constexpr int64_t residue_axis_count = 6;

/// [20, residue_axis_count], in the order of state_letters: the properties of amino acids in which
/// true contacts covary most. A block of couplings is reduced to these.
Tensor residue_axes();

}  // namespace contactnet
