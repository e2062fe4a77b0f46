#pragma once

#include <cstdint>
#include <span>

namespace contactnet {

/// Memory that is in use from one step to another, both included.
struct ArenaBlock {
  int64_t bytes = 0;
  int first = 0;
  int last = 0;
  int64_t offset = 0;
};

/// Sets the offsets, so that no two blocks in use at once overlap, and returns the bytes they span.
int64_t place_blocks(std::span<ArenaBlock> blocks);

}  // namespace contactnet
