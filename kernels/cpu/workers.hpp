#pragma once

#include <cstdint>
#include <memory>

#include <contactnet/core/memory.hpp>
#include <contactnet/core/numbers.hpp>

namespace contactnet::cpu {

/// What a kernel runs with.
struct Workers {
  Memory& memory;
  int threads;
  /// A pool of its own, so that each thread gets the same block again and finds it in its cache.
  std::shared_ptr<Memory> scratch_pool = std::make_shared<Memory>(make_host_allocator());

  /// [threads, at least `floats`], not initialised. Threads share no page, and large parts no huge
  /// page: that is a tenth faster where their cores share no cache.
  Tensor scratch(int64_t floats) const {
    constexpr int64_t page = 1 << 10;
    constexpr int64_t huge_page = 1 << 19;
    return scratch_pool->empty(
        {threads, round_up(floats, floats > huge_page / 8 ? huge_page : page)});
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
