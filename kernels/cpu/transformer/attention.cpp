// softmax(rotated queries . rotated keys' / sqrt(head width)) . values, for each head. A task takes
// up to 64 queries through all heads, with one query in each lane, so the softmax needs no sums
// across lanes and the maps of only those queries exist at once. The limit is the rate of fused
// multiply-adds in the two products; the exponentials add about a quarter.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include <contactnet/kernels/cpu/network/product.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>
#include <contactnet/kernels/cpu/transformer/attention_layout.hpp>
#include <contactnet/kernels/cpu/transformer/kernels.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/transformer/attention.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

/// Channels c and c + width / 2 turn together, by the angle whose cosine and sine lie at the same
/// places in `rotation`.
void rotate(const float* source, const float* rotation, int64_t width, float scale, float* target) {
  const int64_t half = width / 2;
  for (int64_t c = 0; c < half; c += lanes) {
    const int64_t left = half - c;
    const Vector cosine = load(rotation + c, left) * splat(scale);
    const Vector sine = load(rotation + half + c, left) * splat(scale);
    const Vector x = load(source + c, left);
    const Vector y = load(source + half + c, left);
    store(hn::NegMulAdd(y, sine, x * cosine), target + c, left);
    store(hn::MulAdd(x, sine, y * cosine), target + half + c, left);
  }
}

void copy(const float* source, int64_t count, float* target) {
  for (int64_t c = 0; c < count; c += lanes) {
    store(load(source + c, count - c), target + c, count - c);
  }
}

/// target = earlier + added, where `earlier` may be null.
void add(const float* earlier, int64_t at, const float* added, int64_t count, float* target) {
  for (int64_t c = 0; c < count; c += lanes) {
    const Vector sum = load_or(earlier, at + c, count - c, 0) + load(added + c, count - c);
    store(sum, target + at + c, count - c);
  }
}

/// Turns scores [keys, Columns] into shares, down each column. Adds to `totals` [keys] what each
/// key gets from counted queries, and what each query gives to counted keys.
template <int Columns>
void softmax_columns(float* scores, int64_t keys, const float* counted, int64_t first_query,
                     float* totals) {
  constexpr int count = Columns / lanes;
  const Floats tag;
  Vector largest[count];
  Vector sum[count];
  Vector given[count];
  Vector query_counts[count];
  for (int v = 0; v < count; ++v) {
    largest[v] = load(scores + v * lanes);
    sum[v] = given[v] = splat(0);
    const int64_t query = first_query + v * lanes;
    query_counts[v] = query < keys ? load(counted + query, keys - query) : splat(0);
  }
  for (const float* row = scores; row < scores + keys * Columns; row += Columns) {
    for (int v = 0; v < count; ++v) largest[v] = hn::Max(largest[v], load(row + v * lanes));
  }
  for (float* row = scores; row < scores + keys * Columns; row += Columns) {
    for (int v = 0; v < count; ++v) {
      // Smaller shares count for nothing, and would be slow subnormal numbers in later products.
      const Vector excess = hn::Max(load(row + v * lanes) - largest[v], splat(-40));
      const Vector power = hn::Exp(tag, excess);
      sum[v] += power;
      store(power, row + v * lanes);
    }
  }
  for (int v = 0; v < count; ++v) sum[v] = splat(1) / sum[v];
  for (int64_t key = 0; key < keys; ++key) {
    float* row = scores + key * Columns;
    Vector got = splat(0);
    for (int v = 0; v < count; ++v) {
      const Vector share = load(row + v * lanes) * sum[v];
      store(share, row + v * lanes);
      given[v] = hn::MulAdd(share, splat(counted[key]), given[v]);
      got = hn::MulAdd(share, query_counts[v], got);
    }
    totals[key] = hn::ReduceSum(tag, got);
  }
  for (int v = 0; v < count && first_query + v * lanes < keys; ++v) {
    const int64_t query = first_query + v * lanes;
    store(load(totals + query, keys - query) + given[v], totals + query, keys - query);
  }
}

/// Queries `first` onwards, in `columns` lanes of which `count` are real.
struct QueryBlock {
  int64_t first;
  int64_t count;
  int64_t columns;
};

/// Leaves the head's map in `map`, [keys, columns]. Keys and values are [tokens, padded head
/// width].
void attend_head(const AttentionInputs& inputs, const AttentionLayout& layout,
                 const QueryBlock& block, int64_t head, const float* keys, const float* values,
                 float* map, float* totals, float* output, float* scratch) {
  const int64_t width = layout.head_width;
  const int64_t stride = padded(width);
  const int64_t tokens = layout.tokens;
  const int64_t start = (block.first * layout.heads + head) * width;
  float* queries = scratch;
  float* rows = scratch + stride * block.columns;
  for (int64_t i = 0; i < block.count; ++i) {
    rotate(inputs.queries.data() + start + i * layout.heads * width,
           inputs.rotation.data() + (block.first + i) * width, width,
           1 / std::sqrt(static_cast<float>(width)), rows + i * stride);
  }
  for (int64_t c = 0; c < width; ++c) {
    float* channel = queries + c * block.columns;
    for (int64_t i = 0; i < block.count; ++i) channel[i] = rows[i * stride + c];
    std::fill(channel + block.count, channel + block.columns, 0.0F);
  }
  multiply_in_cache({.left = keys,
                     .left_row_stride = stride,
                     .right = queries,
                     .result = map,
                     .rows = tokens,
                     .depth = width,
                     .columns = block.columns,
                     .upcoming = {{{values, tokens * stride}}}});
  constexpr std::array softmaxes{softmax_columns<16>, softmax_columns<32>, softmax_columns<48>,
                                 softmax_columns<64>};
  softmaxes[block.columns / channel_block - 1](map, tokens, inputs.counted.data(), block.first,
                                               totals);
  // This many keys' shares and values stay in the first-level cache.
  constexpr int64_t key_block = 64;
  for (int64_t key = 0; key < tokens; key += key_block) {
    const int64_t depth = std::min(key_block, tokens - key);
    const int64_t next_keys = head + 1 < layout.heads ? depth * stride : 0;
    multiply_in_cache({.left = map + key * block.columns,
                       .left_row_stride = 1,
                       .left_depth_stride = block.columns,
                       .right = values + key * stride,
                       .result = rows,
                       .rows = block.count,
                       .depth = depth,
                       .columns = stride,
                       .accumulate = key > 0,
                       .upcoming = {{{keys + (tokens + key) * stride, next_keys}}}});
  }
  for (int64_t i = 0; i < block.count; ++i) {
    copy(rows + i * stride, width, output + start + i * layout.heads * width);
  }
}

/// `projection` is [heads, padded K]. One column would waste most lanes, so then they run along
/// the queries.
void project_maps(const AttentionInputs& inputs, const AttentionLayout& layout,
                  const QueryBlock& block, const float* maps, const float* projection,
                  const Tensor& pairs, float* scratch) {
  const int64_t features = pairs.dim(-1);
  const int64_t tokens = layout.tokens;
  const float* earlier = inputs.earlier_pairs.data();
  if (features == 1) {
    multiply_in_cache({.left = projection,
                       .left_depth_stride = padded(1),
                       .right = maps,
                       .result = scratch,
                       .rows = 1,
                       .depth = layout.heads,
                       .columns = layout.map_rows() * block.columns});
    for (int64_t key = 0; key < tokens; ++key) {
      add(earlier, key * tokens + block.first, scratch + key * block.columns, block.count,
          pairs.data());
    }
    return;
  }
  for (int64_t key = 0; key < tokens; ++key) {
    const int64_t at = (key * tokens + block.first) * features;
    const int64_t next = at + tokens * features;
    const int64_t ahead = key + 1 < tokens ? block.count * features : 0;
    multiply_in_cache({.left = maps + key * block.columns,
                       .left_row_stride = 1,
                       .left_depth_stride = layout.map_rows() * block.columns,
                       .right = projection,
                       .result = scratch,
                       .rows = block.count,
                       .depth = layout.heads,
                       .columns = padded(features),
                       .upcoming = {{{pairs.data() + next, ahead},
                                     earlier ? Prefetch{earlier + next, ahead} : Prefetch{}}}});
    for (int64_t i = 0; i < block.count; ++i) {
      add(earlier, at + i * features, scratch + i * padded(features), features, pairs.data());
    }
  }
}

}  // namespace

/// `arranged` is [2, heads, tokens, padded head width]: the rotated keys, then the values.
void arrange_token(const AttentionInputs& inputs, const AttentionLayout& layout, int64_t token,
                   const Tensor& arranged) {
  const int64_t width = layout.head_width;
  for (int64_t head = 0; head < layout.heads; ++head) {
    const int64_t at = (token * layout.heads + head) * width;
    float* key = arranged.data() + (head * layout.tokens + token) * padded(width);
    float* value = key + arranged.size() / 2;
    rotate(inputs.keys.data() + at, inputs.rotation.data() + token * width, width, 1, key);
    copy(inputs.values.data() + at, width, value);
    std::fill(value + width, value + padded(width), 0.0F);
  }
}

/// `totals` is this block's share of them, [heads, tokens].
void attend_block(const AttentionInputs& inputs, const AttentionOutputs& outputs,
                  const AttentionLayout& layout, int64_t index, const Tensor& arranged,
                  const float* projection, float* totals, float* maps) {
  const int64_t first = layout.first_query(index);
  const int64_t columns = layout.first_query(index + 1) - first;
  const QueryBlock block{first, std::min(columns, layout.tokens - first), columns};
  const int64_t map_size = layout.map_rows() * columns;
  float* scratch = maps + layout.heads * map_size;
  for (int64_t head = 0; head < layout.heads; ++head) {
    const float* keys = arranged.data() + head * layout.tokens * padded(layout.head_width);
    float* map = maps + head * map_size;
    std::fill(map + layout.tokens * columns, map + map_size, 0.0F);
    attend_head(inputs, layout, block, head, keys, keys + arranged.size() / 2, map,
                totals + head * layout.tokens, outputs.attended.data(), scratch);
  }
  project_maps(inputs, layout, block, maps, projection, outputs.pairs, scratch);
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(arrange_token);
HWY_EXPORT(attend_block);

void CpuTransformer::attend(const AttentionInputs& inputs, const AttentionOutputs& outputs,
                            Workspace workspace) {
  const AttentionLayout layout(attention_size(inputs), workers_.threads);
  const int64_t tokens = layout.tokens;
  const Tensor arranged = workspace.take(layout.arranged());
  parallel_ranges(workers_.threads, tokens, [&](int, int64_t begin, int64_t end) {
    for (int64_t token = begin; token < end; ++token) {
      HWY_DYNAMIC_DISPATCH(arrange_token)(inputs, layout, token, arranged);
    }
  });

  const Tensor projection = padded_rows(inputs.projection, workspace);
  const Tensor parts = workspace.take(layout.partial_totals());
  const Tensor scratch = workspace.take(layout.scratch(workers_));
  parallel_tasks(static_cast<int>(scratch.dim(0)), layout.blocks, [&](int worker, int64_t block) {
    HWY_DYNAMIC_DISPATCH(attend_block)(inputs, outputs, layout, block, arranged, projection.data(),
                                       parts.slice(block, 1).data(),
                                       scratch.slice(worker, 1).data());
  });

  float* sums = parts.data();
  const int64_t count = layout.heads * tokens;
  for (int64_t block = 1; block < layout.blocks; ++block) {
    std::transform(sums, sums + count, sums + block * count, sums, std::plus());
  }
  for (int64_t token = 0; token < tokens; ++token) {
    for (int64_t head = 0; head < layout.heads; ++head) {
      outputs.totals.data()[token * layout.heads + head] =
          sums[head * tokens + token] * inputs.counted.data()[token];
    }
  }
}

int64_t CpuTransformer::attention_workspace(const AttentionSize& size) {
  const AttentionLayout layout(size, workers_.threads);
  return Workspace::bytes_for(layout.arranged()) +
         Workspace::bytes_for({{size.heads, padded(size.features)}}) +
         Workspace::bytes_for(layout.partial_totals()) +
         Workspace::bytes_for(layout.scratch(workers_));
}

}  // namespace contactnet::cpu
#endif
