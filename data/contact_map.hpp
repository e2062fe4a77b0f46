#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

/// Pairs closer than this along the chain are neither scored nor evaluated.
inline constexpr int min_separation = 6;

/// Positions count from 0 along the query, and i < j.
struct Contact {
  int i = 0;
  int j = 0;
  float score = 0;
};

/// Scored pairs of one chain, each at most once, in any order and on any scale.
struct ContactMap {
  int64_t length = 0;
  /// Empty if unknown.
  std::string sequence;
  std::vector<Contact> contacts;
};

/// Every pair of a square matrix, scored by the mean of (i, j) and (j, i).
ContactMap map_from_matrix(const Tensor& matrix);

/// The best `count` pairs at least `separation` apart, best first; equal scores rank by i, then j.
std::vector<Contact> top_contacts(const ContactMap& map, int64_t count,
                                  int separation = min_separation);

}  // namespace contactnet
