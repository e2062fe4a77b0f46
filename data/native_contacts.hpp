#pragma once

#include <cstdint>
#include <vector>

namespace contactnet {

/// In angstroms, between C-beta atoms (C-alpha for glycine).
inline constexpr float contact_distance = 8;

enum class PairLabel : uint8_t { apart, contact, unknown };

/// The truth about a query's pairs.
struct NativeContacts {
  int64_t length = 0;
  /// length x length; unknown where a residue is unresolved.
  std::vector<PairLabel> labels;
  /// length x length, in angstroms, NaN where unknown. Empty if only a list of contacts was given.
  std::vector<float> distances;

  PairLabel label(int64_t i, int64_t j) const { return labels[i * length + j]; }
};

}  // namespace contactnet
