#pragma once

#include <cstdint>

#include <contactnet/train/data/feature_cache.hpp>

namespace contactnet {

/// "plmdca", "mfdca", "mi", "mi_apc" and "potential", each [L, L].
CachedFeature cached_couplings();

/// "pssm", [L, 20]; "profile", the property network's input; and "neff", [1].
CachedFeature cached_profile();

/// "norms", "diagonal", and the blocks of the precision matrix, for read_precision.
CachedFeature cached_precision();

/// Residues first..first + size of a cached precision matrix: float16 [1, size, size, 441].
Tensor read_precision(Memory& memory, const Archive& entry, int64_t first, int64_t size);

}  // namespace contactnet
