#pragma once

// Pair features on scales that hold across chains. Matrices are host [L, L].

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/models/inputs/residues.hpp>

namespace contactnet {

/// value(i, j) for i < j, mirrored, with a zero diagonal.
template <typename Value>
Tensor symmetric_matrix(int64_t length, Value value) {
  Tensor matrix = Tensor::zeros({length, length});
  float* entries = matrix.data();
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j)
      entries[i * length + j] = entries[j * length + i] = value(i, j);
  }
  return matrix;
}

/// Draws in the tails of a standard score.
inline float compressed(float score) {
  return score / std::sqrt(1 + std::abs(score) / 2);
}

inline float bounded_logit(float chance) {
  constexpr float least = 1e-4F;
  return std::log((chance + least) / (1 - chance + least));
}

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

inline constexpr int64_t separation_channels = 3;

/// [1, n, n, separation_channels]: how far apart these residues lie, and whether in two chains.
Tensor separation_input(const Residues& residues, const ChainLayout& chains);

/// [1, L, L, matrices].
Tensor stack_channels(const std::vector<Tensor>& matrices);

}  // namespace contactnet
