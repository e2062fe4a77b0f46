#include <contactnet/data/evaluation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include <contactnet/core/error.hpp>
#include <contactnet/data/statistics.hpp>

namespace contactnet {
namespace {

/// The pairs that count towards a figure: those with a label, in a range and a region.
class Scope {
 public:
  Scope(const NativeContacts& native, const SeparationRange& range,
        const PairSelection& selection = {})
      : native_(native), range_(range), end_(native.length) {
    if (selection.separation) {
      const bool is_open = range.name == all_ranges.name;
      range_.least = is_open ? *selection.separation : std::max(range.least, *selection.separation);
    }
    if (selection.region) {
      std::tie(first_, end_) = selection.region->positions(native.length, native.chains);
    }
  }

  int64_t length() const { return end_ - first_; }

  bool holds(const Contact& pair) const {
    if (pair.i < 0 || pair.j >= native_.length) {
      throw InputError(fmt::format("the pair ({}, {}) lies outside the native's {} positions",
                                   pair.i + 1, pair.j + 1, native_.length));
    }
    return pair.i >= first_ && pair.j < end_ &&
           range_.holds(native_.chains.separation(pair.i, pair.j)) &&
           native_.label(pair.i, pair.j) != PairLabel::unknown;
  }

  bool is_contact(const Contact& pair) const {
    return native_.label(pair.i, pair.j) == PairLabel::contact;
  }

  Candidates take(const ContactMap& map, const std::optional<ListSize>& top) const {
    const ListSize size = top.value_or(map.complete ? ListSize::all() : ListSize());
    return candidates_of(map, {ListSize::pairs(size.of(length())), 1},
                         [this](const Contact& pair) { return holds(pair); });
  }

  std::vector<Contact> true_contacts() const {
    std::vector<Contact> contacts;
    for (int i = static_cast<int>(first_); i < end_; ++i) {
      for (int j = i + 1; j < end_; ++j) {
        if (is_contact({i, j}) && holds({i, j})) contacts.push_back({i, j, 1});
      }
    }
    return contacts;
  }

  Accuracy judge(const Candidates& candidates, int64_t true_count) const {
    Accuracy accuracy{.native = true_count};
    // A tie's share is exact only as a ratio of counts.
    const int64_t certain = std::ranges::count(candidates.shares, 1.0F);
    const int64_t tied = std::ssize(candidates.pairs) - certain;
    const auto add = [&](std::span<const Contact> pairs, int64_t fitting) {
      const auto counts = [&](const Contact& pair) { return holds(pair); };
      const auto is_true = [&](const Contact& pair) { return holds(pair) && is_contact(pair); };
      if (pairs.empty()) return;
      accuracy.pairs += 1.0 * std::ranges::count_if(pairs, counts) * fitting / std::ssize(pairs);
      accuracy.correct += 1.0 * std::ranges::count_if(pairs, is_true) * fitting / std::ssize(pairs);
    };
    add(std::span(candidates.pairs).first(certain), certain);
    add(std::span(candidates.pairs).last(tied), candidates.count - certain);
    return accuracy;
  }

  Accuracy judge(const Candidates& candidates) const {
    return judge(candidates, std::ssize(true_contacts()));
  }

  bool has_labels(int position) const {
    for (int other = 0; other < native_.length; ++other) {
      if (other != position && holds({std::min(position, other), std::max(position, other)})) {
        return true;
      }
    }
    return false;
  }

 private:
  const NativeContacts& native_;
  SeparationRange range_;
  int64_t first_ = 0;
  int64_t end_ = 0;
};

Candidates whole(std::span<const Contact> pairs) {
  return {{pairs.begin(), pairs.end()}, std::vector<float>(pairs.size(), 1), std::ssize(pairs)};
}

/// For each position, the sum of `value` over its pairs, each by its share.
template <typename Value>
std::vector<double> by_residue(const Candidates& candidates, int64_t length, Value value) {
  std::vector<double> sums(length);
  for (size_t k = 0; k < candidates.pairs.size(); ++k) {
    const Contact& pair = candidates.pairs[k];
    sums[pair.i] += double{candidates.shares[k]} * value(pair);
    sums[pair.j] += double{candidates.shares[k]} * value(pair);
  }
  return sums;
}

double one(const Contact&) {
  return 1;
}

Verdict verdict_on(const Candidates& candidates, const Scope& scope, int64_t length) {
  const Candidates truth = whole(scope.true_contacts());
  const std::vector<double> claimed = by_residue(candidates, length, one);
  const std::vector<double> real = by_residue(truth, length, one);
  Verdict verdict{
      scope.judge(candidates, truth.count),
      by_residue(candidates, length, [&](auto& pair) { return scope.is_contact(pair); })};
  for (int64_t i = 0; i < length; ++i) {
    const double both = claimed[i] + real[i];
    verdict.residue_f1[i] = both > 0 ? 2 * verdict.residue_f1[i] / both : NAN;
  }
  return verdict;
}

double strength_correlation(const Candidates& candidates, const Scope& scope, int64_t length) {
  const std::vector<double> strength =
      by_residue(candidates, length, [](const Contact& pair) { return pair.score; });
  const std::vector<double> contacts = by_residue(whole(scope.true_contacts()), length, one);
  std::vector<double> predicted;
  std::vector<double> observed;
  for (int i = 0; i < length; ++i) {
    if (!scope.has_labels(i)) continue;
    predicted.push_back(strength[i]);
    observed.push_back(contacts[i]);
  }
  return pearson(predicted, observed);
}

/// Judges each of the lists, whose L is `length`.
template <size_t Count>
std::array<Accuracy, Count> judge_lists(const ContactMap& map, const Scope& scope,
                                        const std::array<ListSize, Count>& lists, int64_t length) {
  int64_t longest = 0;
  for (const ListSize& list : lists) longest = std::max(longest, list.of(length));
  const Candidates best = scope.take(map, ListSize::pairs(longest));
  const int64_t true_count = std::ssize(scope.true_contacts());
  std::array<Accuracy, Count> accuracies;
  for (size_t k = 0; k < Count; ++k) {
    accuracies[k] = scope.judge(best.first(lists[k].of(length)), true_count);
  }
  return accuracies;
}

}  // namespace

Accuracy judge_pairs(std::span<const Contact> pairs, const NativeContacts& native,
                     const SeparationRange& range) {
  return judge_pairs(whole(pairs), native, range);
}

Accuracy judge_pairs(const Candidates& candidates, const NativeContacts& native,
                     const SeparationRange& range) {
  return Scope(native, range).judge(candidates);
}

Accuracy judge_top(const ContactMap& map, const NativeContacts& native, int64_t count,
                   const SeparationRange& range) {
  const Scope scope(native, range);
  return scope.judge(scope.take(map, ListSize::pairs(count)));
}

Verdict judge_map(const ContactMap& map, const NativeContacts& native,
                  const PairSelection& selection) {
  const Scope scope(native, all_ranges, selection);
  return verdict_on(scope.take(map, selection.top), scope, native.length);
}

Evaluation evaluate(const ContactMap& map, const NativeContacts& native,
                    const PairSelection& selection) {
  const Scope all(native, all_ranges, selection);
  const Candidates candidates = all.take(map, selection.top);
  Evaluation evaluation{
      .length = all.length(),
      .strength_correlation = strength_correlation(candidates, all, native.length),
      .candidates = verdict_on(candidates, all, native.length),
      .complete = map.complete,
      .chains = native.chains};
  std::array<ListSize, casp_divisors.size()> lists;
  std::ranges::transform(casp_divisors, lists.begin(),
                         [](int divisor) { return ListSize{1, divisor}; });
  for (size_t row = 0; row < casp_ranges.size(); ++row) {
    evaluation.table[row] =
        judge_lists(map, Scope(native, casp_ranges[row], selection), lists, all.length());
  }
  if (native.chains.count() > 1) {
    evaluation.inter = judge_lists(map, Scope(native, inter_range, selection), inter_lists,
                                   std::ranges::min(native.chains.lengths()));
  }
  return evaluation;
}

}  // namespace contactnet
