#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/native_contacts.hpp>
#include <contactnet/data/selection.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Separations as ChainLayout gives them, both ends included.
struct SeparationRange {
  std::string_view name;
  int least = 0;
  int most = std::numeric_limits<int>::max();

  bool holds(int separation) const { return least <= separation && separation <= most; }
};

inline constexpr SeparationRange short_range{"short", min_separation, 11};
inline constexpr SeparationRange medium_range{"medium", 12, 23};
inline constexpr SeparationRange long_range{"long", 24, ChainLayout::between_chains - 1};
inline constexpr SeparationRange inter_range{"inter", ChainLayout::between_chains};
/// The four above together.
inline constexpr SeparationRange all_ranges{"all", min_separation};

/// How a list of pairs fares. A ratio is NaN if there is nothing to divide by.
struct Accuracy {
  /// Listed pairs that have a label, and those of them that are contacts. A pair in a tie counts by
  /// its share.
  double pairs = 0;
  double correct = 0;
  /// All the contacts in the range.
  int64_t native = 0;

  double precision() const { return correct / pairs; }
  double recall() const { return correct / native; }
  double f1() const { return 2 * correct / (pairs + native); }
};

/// Judges those of the pairs that lie in the range and have a label.
Accuracy judge_pairs(std::span<const Contact> pairs, const NativeContacts& native,
                     const SeparationRange& range = all_ranges);
Accuracy judge_pairs(const Candidates& candidates, const NativeContacts& native,
                     const SeparationRange& range = all_ranges);

/// Judges the best `count` pairs in the range, after removing those without a label.
Accuracy judge_top(const ContactMap& map, const NativeContacts& native, int64_t count,
                   const SeparationRange& range = all_ranges);

/// The truth about a map's candidates, taken after removing the pairs without a label.
struct Verdict {
  Accuracy accuracy;
  /// For each position, the F1 of the contacts in which it takes part; NaN if it has none on either
  /// side.
  std::vector<double> residue_f1;
};

Verdict judge_map(const ContactMap& map, const NativeContacts& native,
                  const PairSelection& selection = {});

inline constexpr std::array casp_ranges = {short_range, medium_range, long_range, all_ranges};
/// The lists are the top L / divisor.
inline constexpr std::array casp_divisors = {10, 5, 2, 1};
/// The lists between two chains, where L is the shorter one's length.
inline constexpr std::array inter_lists = {ListSize::pairs(10), ListSize::pairs(50),
                                           ListSize{1, 5}};

/// The table by which CASP judges a map.
struct Evaluation {
  /// L: the query's length, or the region's.
  int64_t length = 0;
  /// By casp_ranges, then by casp_divisors.
  std::array<std::array<Accuracy, casp_divisors.size()>, casp_ranges.size()> table;
  /// Pearson's r, over resolved residues, between the summed scores of a residue's candidates and
  /// its number of true contacts.
  double strength_correlation = 0;
  /// By inter_lists; absent for one chain.
  std::optional<std::array<Accuracy, inter_lists.size()>> inter;
  /// The selected pairs, or else all of a complete map's and the top L of a ranked one's.
  Verdict candidates;
  bool complete = false;
  ChainLayout chains;
};

/// A selection's region and separation hold for every figure, and its `top` for the candidates.
Evaluation evaluate(const ContactMap& map, const NativeContacts& native,
                    const PairSelection& selection = {});

}  // namespace contactnet
