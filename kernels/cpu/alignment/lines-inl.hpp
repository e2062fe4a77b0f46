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

/// The lines that are summed in 16 bits, before the sum is widened.
inline constexpr int lines_at_once = 32;
/// What such a sum is scaled to stay under, which leaves room for rounding.
inline constexpr float largest_sum = 32000;

/// A Line as the tables hold it, in whole numbers of some unit.
struct alignas(64) WholeLine : std::array<int16_t, width> {
  /// Rounds each vector that scaled(k) gives, and shows the result to seen(k, vector).
  template <typename Scaled, typename Seen>
  HWY_INLINE void set(const Scaled& scaled, const Seen& seen) {
    const Tag d;
    const hn::Repartition<int16_t, Tag> shorts;
    constexpr size_t lanes = hn::MaxLanes(d);
    for (size_t k = 0; k < width; k += 2 * lanes) {
      const auto first = hn::NearestInt(scaled(k));
      const auto second = hn::NearestInt(scaled(k + lanes));
      hn::Store(hn::OrderedDemote2To(shorts, first, second), shorts, data() + k);
      seen(k, hn::ConvertTo(d, first));
      seen(k + lanes, hn::ConvertTo(d, second));
    }
  }
};

/// Adds to `result` the lines of `table` that `indices` name, times `units`.
HWY_INLINE void add_lines(const WholeLine* table, const Line& units,
                          std::span<const uint16_t> indices, Line& result) {
  const Tag d;
  const hn::RebindToSigned<Tag> wholes;
  const hn::Repartition<int16_t, Tag> shorts;
  constexpr size_t lanes = hn::MaxLanes(d);
  constexpr size_t vectors = width / (2 * lanes);
  const auto add_some = [&](const uint16_t* index,
                            size_t count) HWY_ATTR __attribute__((always_inline)) {
    hn::Vec<decltype(shorts)> sums[vectors];
    for (auto& sum : sums) sum = hn::Zero(shorts);
    HWY_UNROLL(4)
    for (size_t at = 0; at < count; ++at) {
      const int16_t* line = table[index[at]].data();
      for (size_t v = 0; v < vectors; ++v) sums[v] += hn::Load(shorts, line + 2 * v * lanes);
    }
    HWY_UNROLL(16)
    for (size_t k = 0; k < width; k += lanes) {
      const auto& both = sums[k / lanes / 2];
      const auto sum =
          k / lanes % 2 == 0 ? hn::PromoteLowerTo(wholes, both) : hn::PromoteUpperTo(wholes, both);
      hn::Store(hn::MulAdd(hn::ConvertTo(d, sum), hn::Load(d, &units[k]), hn::Load(d, &result[k])),
                d, &result[k]);
    }
  };
  size_t at = 0;
  for (; at + lines_at_once <= indices.size(); at += lines_at_once)
    add_some(&indices[at], lines_at_once);
  if (at < indices.size()) add_some(&indices[at], indices.size() - at);
}

}  // namespace contactnet::cpu::alignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
