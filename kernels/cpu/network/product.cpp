// A block of the result stays in registers over the whole depth: 6 x 4 vectors with AVX-512,
// 6 x 2 with AVX2. The limit is the rate of fused multiply-adds.

#include <contactnet/kernels/cpu/network/product.hpp>

#include <algorithm>

#include <contactnet/kernels/cpu/network/workers.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/network/product.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

constexpr int widest_block = HWY_REGISTERS >= 32 ? 4 : 2;

template <int Rows, int Vectors>
HWY_NOINLINE void multiply_block(const Product& product, int64_t row, int64_t column,
                                 const float*& upcoming) {
  const int64_t columns = product.columns;
  const int64_t row_stride = product.left_row_stride;
  const int64_t depth_stride = product.left_depth_stride;
  const float* left = product.left + row * row_stride;
  const float* right = product.right + column;
  const float* ahead = upcoming;
  float* result = product.result + row * columns + column;

  Vector sums[Rows][Vectors];
  HWY_UNROLL(8)
  for (int r = 0; r < Rows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) {
      sums[r][v] = product.accumulate ? load(result + r * columns + v * lanes) : splat(0);
    }
  }
  // At this pace, four blocks of rows fetch as much as `right` holds.
  const int64_t ahead_step = product.upcoming == nullptr ? 0 : Vectors * lanes / 4;
  int64_t remaining = product.depth;
  do {
    Vector factors[Vectors];
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) factors[v] = load(right + v * lanes);
    __builtin_prefetch(ahead, 0, 2);
    HWY_UNROLL(8)
    for (int r = 0; r < Rows; ++r) {
      const Vector scalar = splat(left[r * row_stride]);
      HWY_UNROLL(4)
      for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(scalar, factors[v], sums[r][v]);
    }
    left += depth_stride;
    right += columns;
    ahead += ahead_step;
  } while (--remaining > 0);
  upcoming = ahead;
  HWY_UNROLL(8)
  for (int r = 0; r < Rows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) store(sums[r][v], result + r * columns + v * lanes);
  }
}

template <int Vectors>
void multiply_columns(const Product& product, int64_t column, const float*& upcoming) {
  constexpr int tallest = Vectors == widest_block ? 6 : 8;
  int64_t row = 0;
  for (; row + tallest <= product.rows; row += tallest) {
    multiply_block<tallest, Vectors>(product, row, column, upcoming);
  }
  for (; row + 4 <= product.rows; row += 4) {
    multiply_block<4, Vectors>(product, row, column, upcoming);
  }
  for (; row + 2 <= product.rows; row += 2) {
    multiply_block<2, Vectors>(product, row, column, upcoming);
  }
  if (row < product.rows) multiply_block<1, Vectors>(product, row, column, upcoming);
}

template <int Vectors>
void multiply_from(const Product& product, int64_t column, const float*& upcoming) {
  for (; column + Vectors * lanes <= product.columns; column += Vectors * lanes) {
    multiply_columns<Vectors>(product, column, upcoming);
  }
  if constexpr (Vectors > 1) multiply_from<Vectors - 1>(product, column, upcoming);
}

}  // namespace

void multiply_blocks(const Product& product) {
  const float* upcoming = product.upcoming == nullptr ? product.right : product.upcoming;
  multiply_from<widest_block>(product, 0, upcoming);
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(multiply_blocks);

void multiply_in_cache(const Product& product) {
  HWY_DYNAMIC_DISPATCH(multiply_blocks)(product);
}

}  // namespace contactnet::cpu
#endif
