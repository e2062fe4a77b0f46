// Products of 16 x 16 blocks. Included once for each Highway target.

#if defined(CONTACTNET_BLOCK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONTACTNET_BLOCK_INL
#undef CONTACTNET_BLOCK_INL
#else
#define CONTACTNET_BLOCK_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

#include <contactnet/kernels/cpu/alignment/spectrum.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::alignment::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int block_size = band * band;

/// The left operand of a product, whose entry (row, k) is at row * row_step + k * depth_step.
template <typename T>
struct Strided {
  const T* entries;
  int64_t row_step;
  int64_t depth_step = 1;
};

enum class Into { assign, add, subtract };

/// result[16, 16] (=, +=, -=) left[16, depth] right[depth, 16]. `right` is dense, and both it and
/// the result are aligned.
template <Into into, int depth = band, typename T>
HWY_INLINE void multiply_block(const Strided<T> left, const T* HWY_RESTRICT right,
                               T* HWY_RESTRICT result, int64_t result_step = band) {
  using Tag = hn::CappedTag<T, band>;
  constexpr Tag d;
  constexpr int lanes = hn::MaxLanes(d);
  constexpr int vectors = band / lanes;
  constexpr int rows = std::max(1, (HWY_MAX_BYTES >= 64 ? 16 : 8) / vectors);
  for (int top = 0; top < band; top += rows) {
    hn::Vec<Tag> sums[rows][vectors];
#pragma GCC unroll 16
    for (int k = 0; k < rows * vectors; ++k) {
      const T* earlier = result + (top + k / vectors) * result_step + k % vectors * lanes;
      sums[k / vectors][k % vectors] = into == Into::assign ? hn::Zero(d) : hn::Load(d, earlier);
    }
#pragma GCC unroll 1
    for (int step = 0; step < depth; ++step) {
#pragma GCC unroll 16
      for (int k = 0; k < rows * vectors; ++k) {
        const auto factor =
            hn::Set(d, left.entries[(top + k / vectors) * left.row_step + step * left.depth_step]);
        const auto line = hn::Load(d, right + step * band + k % vectors * lanes);
        auto& sum = sums[k / vectors][k % vectors];
        sum = into == Into::subtract ? hn::NegMulAdd(factor, line, sum)
                                     : hn::MulAdd(factor, line, sum);
      }
    }
#pragma GCC unroll 16
    for (int k = 0; k < rows * vectors; ++k) {
      hn::Store(sums[k / vectors][k % vectors], d,
                result + (top + k / vectors) * result_step + k % vectors * lanes);
    }
  }
}

/// target[row, column] = source(row, column), converting the type.
template <typename From, typename To>
HWY_INLINE void copy_block(const Strided<From> source, To* HWY_RESTRICT target,
                           int64_t target_step = band) {
  for (int row = 0; row < band; ++row) {
    for (int column = 0; column < band; ++column) {
      target[row * target_step + column] =
          static_cast<To>(source.entries[row * source.row_step + column * source.depth_step]);
    }
  }
}

template <typename T>
HWY_INLINE Strided<T> plain(const T* block, int64_t row_step = band) {
  return {block, row_step, 1};
}

template <typename T>
HWY_INLINE Strided<T> turned(const T* block, int64_t row_step = band) {
  return {block, 1, row_step};
}

}  // namespace contactnet::cpu::alignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
