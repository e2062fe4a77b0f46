#include <contactnet/layers/arena.hpp>

#include <algorithm>
#include <functional>
#include <vector>

namespace contactnet {

// The largest go first, each into the lowest gap that is free for its whole life.
int64_t place_blocks(std::span<ArenaBlock> blocks) {
  std::vector<ArenaBlock*> waiting;
  for (ArenaBlock& block : blocks) waiting.push_back(&block);
  std::ranges::stable_sort(waiting, std::greater(), &ArenaBlock::bytes);
  std::vector<const ArenaBlock*> by_offset;
  int64_t end = 0;
  for (ArenaBlock* block : waiting) {
    block->offset = 0;
    for (const ArenaBlock* other : by_offset) {
      if (other->offset >= block->offset + block->bytes) break;
      if (other->first > block->last || other->last < block->first) continue;
      block->offset = std::max(block->offset, other->offset + other->bytes);
    }
    by_offset.insert(std::ranges::upper_bound(by_offset, block->offset, {}, &ArenaBlock::offset),
                     block);
    end = std::max(end, block->offset + block->bytes);
  }
  return end;
}

}  // namespace contactnet
