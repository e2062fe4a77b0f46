#pragma once

#include <cstdint>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/formats/text.hpp>

namespace contactnet {

/// The number of rows of fields before the first block of CCMpred's raw couplings; 0 if there is no
/// block.
int64_t raw_couplings_length(Text text);

/// Each pair's norm, with the average-product correction. Throws InputError.
Tensor read_raw_couplings(Text text, int64_t length);

}  // namespace contactnet
