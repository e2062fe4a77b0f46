#pragma once

#include <contactnet/data/features/alignment_features.hpp>

namespace contactnet {

// About how long work takes on one recent CPU core, to within a few times. It only decides whether
// a job is worth starting a GPU for.

double core_seconds(Feature feature, const Alignment& alignment);

/// For ESM-2's 650M model.
inline double language_core_seconds(int64_t length) {
  return 2e-3 * static_cast<double>(length);
}

}  // namespace contactnet
