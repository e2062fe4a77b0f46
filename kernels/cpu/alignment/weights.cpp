// Sequence weights. A state takes five bits, and each bit of 32 columns goes into a word of its
// own, so five logical operations and a population count compare 32 columns of a whole vector of
// rows. Each pair is compared once. Limited by vector throughput: the rows come in cached blocks.

#define CONTACTNET_COUNTS_BITS

#include <algorithm>

#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cpu/alignment/operations.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/alignment/weights.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::alignment::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int planes = 5;
constexpr int word_columns = 32;
/// Rows whose words lie side by side.
constexpr int group = 16;
/// Rows that one task compares with all earlier ones.
constexpr int task_rows = 64;

using Tag = hn::CappedTag<int32_t, group>;
using Words = hn::Vec<Tag>;

/// [groups, words, planes, group]
struct BitPlanes {
  int32_t* bits;
  int64_t words;

  int32_t* row(int64_t index) const {
    return bits + index / group * words * planes * group + index % group;
  }
};

void pack_row(const uint8_t* states, int64_t length, int32_t* bits) {
  for (int64_t first = 0; first < length; first += word_columns) {
    const int64_t count = std::min<int64_t>(word_columns, length - first);
    for (int plane = 0; plane < planes; ++plane, bits += group) {
      uint32_t word = 0;
      for (int k = 0; k < count; ++k) word |= (states[first + k] >> plane & 1U) << k;
      *bits = static_cast<int32_t>(word);
    }
  }
}

HWY_INLINE Words bit_counts(Words words) {
  const Tag d;
  return hn::BitCast(d, hn::PopulationCount(hn::BitCast(hn::RebindToUnsigned<Tag>(), words)));
}

/// How many of one word's columns differ between a vector of rows and a single row.
HWY_INLINE Words differences(const int32_t* many, const int32_t* one) {
  const Tag d;
  Words differ = hn::Xor(hn::Load(d, many), hn::Set(d, *one));
  for (int at = group; at < planes * group; at += group) {
    differ = hn::Or(differ, hn::Xor(hn::Load(d, many + at), hn::Set(d, one[at])));
  }
  return bit_counts(differ);
}

/// The columns in which a vector of rows or a single row has a residue.
HWY_INLINE Words occupied_columns(const BitPlanes& rows, int64_t first_other, int64_t row) {
  const Tag d;
  const int32_t* many = rows.row(first_other);
  const int32_t* one = rows.row(row);
  Words sum = hn::Zero(d);
  for (int64_t word = 0; word < rows.words; ++word) {
    Words any = hn::Zero(d);
    for (int plane = 0; plane < planes; ++plane, many += group, one += group)
      any = hn::Or3(any, hn::Load(d, many), hn::Set(d, *one));
    sum = hn::Add(sum, bit_counts(any));
  }
  return sum;
}

/// One thread's share of the neighbour counts.
struct Tally {
  /// [kinds, stride]
  int32_t* counts;
  int64_t stride;
  int64_t depth;
  /// For each kind, rows are neighbours with fewer differences than this.
  std::span<const int> limits;
  int loosest;
  /// If given, they must be residue_neighbours too.
  const BitPlanes* residues;

  HWY_INLINE void add(int64_t row, int64_t first_other, Words differing) const {
    const Tag d;
    if (hn::AllFalse(d, hn::Lt(differing, hn::Set(d, loosest))) || row >= depth) return;
    auto eligible = hn::Lt(hn::Iota(d, first_other), hn::Set(d, row));
    if (residues != nullptr) {
      eligible = hn::And(eligible, hn::Lt(hn::Mul(differing, hn::Set(d, columns_for_a_difference)),
                                          occupied_columns(*residues, first_other, row)));
    }
    for (int64_t kind = 0; kind < std::ssize(limits); ++kind) {
      const auto near = hn::And(eligible, hn::Lt(differing, hn::Set(d, limits[kind])));
      int32_t* others = counts + kind * stride + first_other;
      hn::Store(hn::Sub(hn::Load(d, others), hn::VecFromMask(d, near)), d, others);
      counts[kind * stride + row] += static_cast<int32_t>(hn::CountTrue(d, near));
    }
  }
};

void compare_with_earlier(const BitPlanes& rows, int64_t first_row, const Tally tally) {
  const Tag d;
  const int64_t end = first_row + task_rows;
  for (int64_t other = 0; other < end; other += hn::Lanes(d)) {
    const int32_t* many = rows.row(other);
    for (int64_t row = first_row; row < end; row += 4) {
      const int32_t* one = rows.row(row);
      Words sum0 = hn::Zero(d), sum1 = sum0, sum2 = sum0, sum3 = sum0;
      for (int64_t at = 0; at < rows.words * planes * group; at += planes * group) {
        sum0 = hn::Add(sum0, differences(many + at, one + at));
        sum1 = hn::Add(sum1, differences(many + at, one + at + 1));
        sum2 = hn::Add(sum2, differences(many + at, one + at + 2));
        sum3 = hn::Add(sum3, differences(many + at, one + at + 3));
      }
      tally.add(row, other, sum0);
      tally.add(row + 1, other, sum1);
      tally.add(row + 2, other, sum2);
      tally.add(row + 3, other, sum3);
    }
  }
}

/// [threads, kinds, padded depth]: each thread's count of every row's other neighbours.
Tensor count_neighbours(const Workers& workers, const Tensor& states, std::span<const int> limits,
                        SharedGaps gaps, const Observer& observer) {
  const int64_t depth = states.dim(0);
  const int64_t length = states.dim(1);
  const int64_t padded = round_up(depth, task_rows);
  const int64_t words = divide_up(length, word_columns);
  const Tensor bits = workers.memory.zeros({padded, words, planes}, DType::int32);
  const BitPlanes rows{bits.data<int32_t>(), words};
  const int64_t tasks = padded / task_rows;
  workers.each(tasks, [&](int64_t task, int) {
    for (int64_t row = task * task_rows; row < std::min(depth, (task + 1) * task_rows); ++row) {
      pack_row(states.data<uint8_t>() + row * length, length, rows.row(row));
    }
  });

  const int64_t kinds = std::ssize(limits);
  const Tensor counts = workers.memory.zeros({workers.threads, kinds, padded}, DType::int32);
  workers.each(tasks, observer, "weighting rows", [&](int64_t turn, int thread) {
    // Long and short tasks alternate, so that progress is even.
    const int64_t task = turn % 2 == 0 ? tasks - 1 - turn / 2 : turn / 2;
    int32_t* own = counts.data<int32_t>() + thread * kinds * padded;
    compare_with_earlier(rows, task * task_rows,
                         {own, padded, depth, limits, std::ranges::max(limits),
                          gaps == SharedGaps::ignored ? &rows : nullptr});
  });
  return counts;
}

}  // namespace
}  // namespace contactnet::cpu::alignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu::alignment {

HWY_EXPORT(count_neighbours);

namespace {

void weigh(const Workers& workers, const Tensor& states, std::span<const int> limits,
           SharedGaps gaps, const Tensor& weights, const Observer& observer) {
  const Tensor counts =
      HWY_DYNAMIC_DISPATCH(count_neighbours)(workers, states, limits, gaps, observer);
  const int64_t depth = states.dim(0);
  const int64_t kinds = counts.dim(1);
  const int64_t padded = counts.dim(2);
  for (int64_t kind = 0; kind < kinds; ++kind) {
    for (int64_t row = 0; row < depth; ++row) {
      int neighbours = 1;
      for (int thread = 0; thread < workers.threads; ++thread) {
        neighbours += counts.data<int32_t>()[(thread * kinds + kind) * padded + row];
      }
      weights.data()[kind * depth + row] = 1 / static_cast<float>(neighbours);
    }
  }
}

}  // namespace

void sequence_weights(const Workers& workers, const Tensor& states,
                      const MatchThresholds& thresholds, const Tensor& weights,
                      const Observer& observer) {
  MatchThresholds limits = thresholds;
  for (int& limit : limits) limit = static_cast<int>(states.dim(1)) - limit + 1;
  weigh(workers, states, limits, SharedGaps::agree, weights, observer);
}

void residue_weights(const Workers& workers, const Tensor& states, const Tensor& weights,
                     const Observer& observer) {
  const int limit = static_cast<int>(divide_up(states.dim(1), columns_for_a_difference));
  weigh(workers, states, {&limit, 1}, SharedGaps::ignored, weights, observer);
}

}  // namespace contactnet::cpu::alignment
#endif
