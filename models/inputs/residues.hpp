#pragma once

#include <cstdint>
#include <vector>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

/// Distinct positions along a query, in the order in which a network is shown them.
using Residues = std::vector<int64_t>;

Residues whole_chain(int64_t length);

/// These residues of a host tensor of any type, [N, L, L, C] or [N, 1, L, C]; for the whole chain
/// in its own order, the tensor itself.
Tensor select_residues(const Tensor& tensor, const Residues& residues);

/// The same for a matrix, [L, L].
Tensor select_from_matrix(const Tensor& matrix, const Residues& residues);

}  // namespace contactnet
