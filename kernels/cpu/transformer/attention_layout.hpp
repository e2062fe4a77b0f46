#pragma once

#include <algorithm>
#include <cstdint>

#include <contactnet/kernels/cpu/workers.hpp>
#include <contactnet/kernels/transformer.hpp>

namespace contactnet::cpu {

/// How attention's queries are cut into blocks, and the arrays that the blocks work in.
struct AttentionLayout : AttentionSize {
  static constexpr int64_t widest_block = 64;

  AttentionLayout(const AttentionSize& size, int threads)
      : AttentionSize(size),
        blocks(std::min(divide_up(tokens, channel_block),
                        round_up(divide_up(tokens, widest_block), threads))) {}

  int64_t first_query(int64_t block) const {
    return divide_up(tokens, channel_block) * block / blocks * channel_block;
  }
  /// Odd, so that the heads' maps fall in different cache sets.
  int64_t map_rows() const { return tokens | 1; }

  TensorSpec arranged() const { return {{2, heads, tokens, padded(head_width)}}; }
  TensorSpec partial_totals() const { return {{blocks, heads, tokens}}; }
  /// For each thread that has a block: its maps, and room for the largest step after them.
  TensorSpec scratch(const Workers& workers) const {
    const int64_t columns = divide_up(divide_up(tokens, channel_block), blocks) * channel_block;
    const int64_t step_rows = std::max({2 * padded(head_width), map_rows(), padded(features)});
    TensorSpec spec = workers.scratch(columns * (heads * map_rows() + step_rows));
    spec.shape[0] = std::min(spec.shape[0], blocks);
    return spec;
  }

  int64_t blocks;
};

}  // namespace contactnet::cpu
