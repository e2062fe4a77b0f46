#pragma once

// Pair features on scales that hold across chains. Matrices are host [L, L].

#include <cstdint>
#include <vector>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/contact_map.hpp>

namespace contactnet {

struct Spread {
  float mean = 0;
  /// Never zero.
  float deviation = 1;
};

/// Of the entries off the diagonal.
Spread spread_of(const Tensor& matrix);

/// Standard scores, compressed in the tails, with a zero diagonal.
Tensor standardised(const Tensor& matrix);

/// A map by rank alone, whatever its scale: 1 for the best pair of separation 6 or more, 0.4 at
/// rank L, and 0 from rank 5 L on and for unlisted pairs. Equal scores share their mean rank.
Tensor rank_scaled(const ContactMap& map);

/// Matrices that tell a network how far apart a pair lies, and how long the chain is.
std::vector<Tensor> position_matrices(int64_t length);
inline constexpr int64_t position_channels = 3;

/// [1, L, L, matrices].
Tensor stack_channels(const std::vector<Tensor>& matrices);

}  // namespace contactnet
