#pragma once

#include <cstdint>

#include <contactnet/core/memory.hpp>
#include <contactnet/core/numbers.hpp>

namespace contactnet::cpu {

/// What a kernel runs with.
struct Workers {
  Memory& memory;
  int threads;

  /// [threads, at least `floats`]. Threads share no page, and large parts no huge page: that is a
  /// tenth faster where their cores share no cache.
  TensorSpec scratch(int64_t floats) const {
    constexpr int64_t page = 1 << 10;
    constexpr int64_t huge_page = 1 << 19;
    return {{threads, round_up(floats, floats > huge_page / 8 ? huge_page : page)}};
  }
};

/// Channels are padded to this in scratch arrays: the widest vector, and one cache line.
inline constexpr int64_t channel_block = 16;
constexpr int64_t padded(int64_t channels) {
  return round_up(channels, channel_block);
}

inline int64_t pixel_count(const Tensor& tensor) {
  return tensor.size() / tensor.dim(-1);
}

}  // namespace contactnet::cpu
