#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {

/// Separations j - i, both ends included.
struct SeparationRange {
  std::string_view name;
  int least = 0;
  int most = std::numeric_limits<int>::max();

  bool holds(int separation) const { return least <= separation && separation <= most; }
};

inline constexpr SeparationRange short_range{"short", min_separation, 11};
inline constexpr SeparationRange medium_range{"medium", 12, 23};
inline constexpr SeparationRange long_range{"long", 24};
inline constexpr SeparationRange all_ranges{"all", min_separation};

/// How a list of pairs fares. A ratio is NaN if there is nothing to divide by.
struct Accuracy {
  /// Listed pairs that have a label, and those of them that are contacts.
  int64_t pairs = 0;
  int64_t correct = 0;
  /// All the contacts in the range.
  int64_t native = 0;

  double precision() const { return static_cast<double>(correct) / pairs; }
  double recall() const { return static_cast<double>(correct) / native; }
  double f1() const { return 2.0 * correct / (pairs + native); }
};

/// Judges those of `pairs` that lie in the range and have a label.
Accuracy judge_pairs(std::span<const Contact> pairs, const NativeContacts& native,
                     const SeparationRange& range = all_ranges);

/// Judges the best `count` pairs in the range, after removing those without a label.
Accuracy judge_top(const ContactMap& map, const NativeContacts& native, int64_t count,
                   const SeparationRange& range = all_ranges);

inline constexpr std::array casp_ranges = {short_range, medium_range, long_range, all_ranges};
/// The lists are the top L / divisor.
inline constexpr std::array casp_divisors = {10, 5, 2, 1};

/// The table by which CASP judges a map.
struct Evaluation {
  int64_t length = 0;
  /// By casp_ranges, then by casp_divisors.
  std::array<std::array<Accuracy, casp_divisors.size()>, casp_ranges.size()> table;
  /// Pearson's r, over resolved residues, between the summed scores of a residue's pairs in the
  /// top L and its number of true contacts.
  double strength_correlation = 0;
};

Evaluation evaluate(const ContactMap& map, const NativeContacts& native);

}  // namespace contactnet
