#pragma once

// What networks read of a map. All tensors are on the host.

#include <cstdint>

#include <contactnet/data/selection.hpp>

namespace contactnet {

/// trRosetta's: bin 0 lies beyond 20 angstroms, and the rest run from 2 to 20 in steps of 0.5.
inline constexpr int64_t distance_bins = 37;

/// Where a distance lies among the bins from 1 on: bin k runs from k to k + 1.
constexpr float distance_position(float angstroms) {
  return 2 * angstroms - 3;
}

/// What the evidence alone says of each pair, before a map is looked at.
class Prior {
 public:
  static constexpr int64_t channels = 7;

  /// From probabilities, [1, L, L, 1] and [1, L, L, distance_bins]. The latter is overwritten.
  Prior(const Tensor& contacts, Tensor distances);

  /// [L, L]
  const Tensor& contacts() const { return contacts_; }
  /// The chance that pair i L + j is closer than this.
  float closer_than(int64_t pair, float angstroms) const;
  /// [1, L, L, channels]
  Tensor input() const;

 private:
  Tensor contacts_;
  Tensor cumulative_;
};

/// [1, L, L, 1]: each candidate's share, and its mirror image's.
Tensor candidate_input(const Candidates& candidates, int64_t length);

/// [1, L, L, 1]: the normalised adjacency matrix of the graph whose edges weigh `ranks`, from
/// rank_scaled.
Tensor edge_input(const Tensor& ranks);

inline constexpr int64_t whole_map_channels = 10;

/// [1, L, L, whole_map_channels]: the map's ranks, its scores if they may be probabilities, the
/// contacts that a complete map claims, and a structure's distances.
Tensor whole_map_input(const ContactMap& map, const Tensor& ranks);

inline constexpr int64_t agreement_channels = 3;

/// [1, L, L, agreement_channels]: how likely the prior finds what the map says of each pair.
Tensor agreement_input(const ContactMap& map, const Tensor& ranks, const Prior& prior);

}  // namespace contactnet
