#pragma once

#include <contactnet/train/data/feature_cache.hpp>
#include <contactnet/train/data/selection.hpp>

namespace contactnet {

/// "plmdca", "mfdca", "mi", "mi_apc" and "potential", each [L, L].
CachedFeature cached_couplings();

/// "pssm", [L, 20]; "profile", the property network's input; and "neff", [1].
CachedFeature cached_profile();

/// "norms", "diagonal", and the blocks of the precision matrix, for read_precision.
CachedFeature cached_precision();

/// These n residues of a cached precision matrix: float16 [1, n, n, 441].
Tensor read_precision(Memory& memory, const Archive& entry, const Selection& residues);

}  // namespace contactnet
