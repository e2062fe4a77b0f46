#pragma once

#include <array>
#include <cstdint>

namespace contactnet::cpu {

struct Prefetch {
  const float* start = nullptr;
  int64_t count = 0;
};

/// result[rows, columns] = left[rows, depth] right[depth, columns], for operands small enough to
/// stay in cache. `columns` is a multiple of channel_block; `right` and `result` are dense.
struct Product {
  const float* left = nullptr;
  int64_t left_row_stride = 0;
  int64_t left_depth_stride = 1;
  const float* right = nullptr;
  float* result = nullptr;
  int64_t rows = 0;
  int64_t depth = 0;
  int64_t columns = 0;
  /// Add to the result instead of replacing it.
  bool accumulate = false;
  /// Memory that the caller will want soon, fetched a line at a time during the arithmetic.
  std::array<Prefetch, 2> upcoming;
};

/// On the calling thread. BLAS would spend as long packing such operands as multiplying them.
void multiply_in_cache(const Product& product);

}  // namespace contactnet::cpu
