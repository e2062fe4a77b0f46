#pragma once

#include <cstdint>

#include <contactnet/core/memory.hpp>

namespace contactnet::cpu {

/// What a kernel runs with.
struct Workers {
  Memory& memory;
  int threads;
};

constexpr int64_t divide_up(int64_t value, int64_t step) {
  return (value + step - 1) / step;
}
constexpr int64_t round_up(int64_t value, int64_t step) {
  return divide_up(value, step) * step;
}

/// Channels are padded to this in scratch arrays: the widest vector, and one cache line.
inline constexpr int64_t channel_block = 16;
constexpr int64_t padded(int64_t channels) {
  return round_up(channels, channel_block);
}

inline int64_t pixel_count(const Tensor& tensor) {
  return tensor.size() / tensor.dim(-1);
}

}  // namespace contactnet::cpu
