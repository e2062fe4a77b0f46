#pragma once

// The card's memory. The host cannot touch it, and a new block holds NaNs.

#include <cstddef>

namespace gpu_double {

/// While one of these lives, the card's memory can be read and written.
class OpenMemory {
 public:
  OpenMemory();
  OpenMemory(const OpenMemory&) = delete;
  OpenMemory& operator=(const OpenMemory&) = delete;
  ~OpenMemory();
};

/// Fails unless the bytes lie within one block, and start on the boundary.
void require_on_card(const void* first, size_t bytes, size_t alignment = 1);

}  // namespace gpu_double
