#pragma once

// Stretches of other clusters' structures, which lend a chain a real but wrong shape.

#include <vector>

#include <contactnet/core/random.hpp>
#include <contactnet/train/data/corpus.hpp>

namespace contactnet {

/// Mostly of at least `length` residues.
NativeContacts any_fold(int64_t length, const Chain& chain, const std::vector<Chain>& others,
                        Random& random);

/// Of many stretches as long as `truth`, the one whose helices and strands lie most like its own.
NativeContacts lookalike(const NativeContacts& truth, const Chain& chain,
                         const std::vector<Chain>& others, Random& random);

}  // namespace contactnet
