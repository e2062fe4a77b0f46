// A block of the result stays in registers over the whole depth: 6 x 4 vectors with AVX-512,
// 6 x 2 with AVX2. The limit is the rate of fused multiply-adds.

#include <contactnet/kernels/cpu/network/product.hpp>

#include <algorithm>

#include <contactnet/kernels/cpu/simd_targets.hpp>
#include <contactnet/kernels/cpu/workers.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/network/product.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

constexpr int widest_block = HWY_REGISTERS >= 32 ? 4 : 2;
constexpr int block_rows(int vectors) {
  return vectors >= widest_block ? 6 : 8;
}

/// Walks the upcoming ranges evenly over all the steps of a product.
struct Fetcher {
  const char* next[2];
  int64_t stride[2];

  explicit Fetcher(const Product& product) {
    const int64_t vectors = product.columns / lanes;
    const int64_t steps = product.depth * divide_up(vectors, widest_block) *
                          divide_up(product.rows, block_rows(static_cast<int>(vectors)));
    for (int range = 0; range < 2; ++range) {
      const Prefetch& upcoming = product.upcoming[range];
      next[range] =
          reinterpret_cast<const char*>(upcoming.count > 0 ? upcoming.start : product.right);
      stride[range] = std::min<int64_t>(divide_up(upcoming.count * 4, steps), 64);
    }
  }

  HWY_INLINE void step() {
    __builtin_prefetch(next[0], 0, 2);
    __builtin_prefetch(next[1], 0, 2);
    next[0] += stride[0];
    next[1] += stride[1];
  }
};

template <int Rows, int Vectors>
HWY_NOINLINE void multiply_block(const Product& product, int64_t row, int64_t column,
                                 Fetcher& fetcher) {
  const int64_t columns = product.columns;
  const int64_t row_stride = product.left_row_stride;
  const int64_t depth_stride = product.left_depth_stride;
  const float* left = product.left + row * row_stride;
  const float* right = product.right + column;
  Fetcher ahead = fetcher;
  float* result = product.result + row * columns + column;

  Vector sums[Rows][Vectors];
  HWY_UNROLL(8)
  for (int r = 0; r < Rows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) {
      sums[r][v] = product.accumulate ? load(result + r * columns + v * lanes) : splat(0);
    }
  }
  int64_t remaining = product.depth;
  do {
    Vector factors[Vectors];
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) factors[v] = load(right + v * lanes);
    ahead.step();
    HWY_UNROLL(8)
    for (int r = 0; r < Rows; ++r) {
      const Vector scalar = splat(left[r * row_stride]);
      HWY_UNROLL(4)
      for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(scalar, factors[v], sums[r][v]);
    }
    left += depth_stride;
    right += columns;
  } while (--remaining > 0);
  fetcher = ahead;
  HWY_UNROLL(8)
  for (int r = 0; r < Rows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) store(sums[r][v], result + r * columns + v * lanes);
  }
}

template <int Vectors>
void multiply_columns(const Product& product, int64_t column, Fetcher& fetcher) {
  constexpr int tallest = block_rows(Vectors);
  int64_t row = 0;
  // Two rows alone could not hide their latency, so the last eight are cut in half.
  for (; row + tallest <= product.rows && (tallest == 8 || row + 8 != product.rows);
       row += tallest) {
    multiply_block<tallest, Vectors>(product, row, column, fetcher);
  }
  for (; row + 4 <= product.rows; row += 4) {
    multiply_block<4, Vectors>(product, row, column, fetcher);
  }
  for (; row + 2 <= product.rows; row += 2) {
    multiply_block<2, Vectors>(product, row, column, fetcher);
  }
  if (row < product.rows) multiply_block<1, Vectors>(product, row, column, fetcher);
}

template <int Vectors>
void multiply_from(const Product& product, int64_t column, Fetcher& fetcher) {
  for (; column + Vectors * lanes <= product.columns; column += Vectors * lanes) {
    multiply_columns<Vectors>(product, column, fetcher);
  }
  if constexpr (Vectors > 1) multiply_from<Vectors - 1>(product, column, fetcher);
}

}  // namespace

void multiply_blocks(const Product& product) {
  Fetcher fetcher(product);
  multiply_from<widest_block>(product, 0, fetcher);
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
