// Lines of a slab's tables, and sums of them. Included once for each Highway target.

#if defined(CONTACTNET_LINES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONTACTNET_LINES_INL
#undef CONTACTNET_LINES_INL
#else
#define CONTACTNET_LINES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include <contactnet/kernels/cpu/alignment/potts_layout.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::alignment::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int width = PottsLayout::slab;

using Tag = hn::CappedTag<float, width / 4>;

/// One value for each variable of a slab.
struct alignas(64) Line : std::array<float, width> {
  HWY_INLINE void add(float factor, const Line& other) {
    const Tag d;
    for (size_t k = 0; k < width; k += hn::Lanes(d)) {
      const auto sum =
          hn::MulAdd(hn::Set(d, factor), hn::Load(d, &other[k]), hn::Load(d, data() + k));
      hn::Store(sum, d, data() + k);
    }
  }
};

/// A Line as the tables hold it.
struct alignas(64) HalfLine : std::array<hwy::float16_t, width> {
  HWY_INLINE void set(float factor, const Line& line) {
    const Tag d;
    const hn::Rebind<hwy::float16_t, Tag> halves;
    for (size_t k = 0; k < width; k += hn::Lanes(d)) {
      const auto scaled = hn::Mul(hn::Set(d, factor), hn::Load(d, &line[k]));
      hn::Store(hn::DemoteTo(halves, scaled), halves, data() + k);
    }
  }
};

/// result = start + factor * the lines of `table` that `indices` name.
HWY_INLINE void sum_lines(const Line& start, float factor, const HalfLine* table,
                          std::span<const uint16_t> indices, Line& result) {
  const Tag d;
  const hn::Rebind<hwy::float16_t, Tag> halves;
  constexpr size_t lanes = hn::MaxLanes(d);
  // Eight sums hide the additions' latency: with wide vectors, two lines go at once.
  constexpr size_t vectors = std::min<size_t>(width / lanes, 8);
  constexpr size_t together = 8 / vectors;
  const auto factors = hn::Set(d, factor);
  for (size_t first = 0; first < width; first += vectors * lanes) {
    hn::Vec<Tag> sums[together][vectors];
    const auto add = [&](size_t which, uint16_t index) HWY_ATTR {
      HWY_UNROLL(8)
      for (size_t v = 0; v < vectors; ++v) {
        const auto values = hn::PromoteTo(d, hn::Load(halves, &table[index][first + v * lanes]));
        sums[which][v] = hn::MulAdd(values, factors, sums[which][v]);
      }
    };
    HWY_UNROLL(8)
    for (size_t v = 0; v < vectors; ++v) {
      sums[together - 1][v] = hn::Zero(d);
      sums[0][v] = hn::Load(d, &start[first + v * lanes]);
    }
    size_t at = 0;
    for (; at + together <= indices.size(); at += together) {
      add(0, indices[at]);
      if constexpr (together == 2) add(1, indices[at + 1]);
    }
    if (at < indices.size()) add(0, indices[at]);
    HWY_UNROLL(8)
    for (size_t v = 0; v < vectors; ++v) {
      const auto sum = together == 2 ? hn::Add(sums[0][v], sums[together - 1][v]) : sums[0][v];
      hn::Store(sum, d, &result[first + v * lanes]);
    }
  }
}

}  // namespace contactnet::cpu::alignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
