#pragma once

#include <cstdint>
#include <vector>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

/// Distinct positions along a chain, in the order in which an example shows them.
using Selection = std::vector<int64_t>;

Selection whole_chain(int64_t length);

/// These residues of a host tensor, [N, L, L, C] or [N, 1, L, C]; for the whole chain in its own
/// order, the tensor itself.
Tensor select_residues(const Tensor& tensor, const Selection& residues);

}  // namespace contactnet
