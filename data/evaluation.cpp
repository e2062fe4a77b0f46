#include <contactnet/data/evaluation.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/core/error.hpp>
#include <contactnet/data/statistics.hpp>

namespace contactnet {
namespace {

bool can_judge(const Contact& pair, const NativeContacts& native, const SeparationRange& range) {
  if (pair.i < 0 || pair.j >= native.length) {
    throw InputError(fmt::format("the pair ({}, {}) lies outside the native's {} positions",
                                 pair.i + 1, pair.j + 1, native.length));
  }
  return range.holds(pair.j - pair.i) && native.label(pair.i, pair.j) != PairLabel::unknown;
}

std::vector<Contact> top_labelled(const ContactMap& map, const NativeContacts& native,
                                  int64_t count, const SeparationRange& range) {
  ContactMap labelled;
  std::ranges::copy_if(map.contacts, std::back_inserter(labelled.contacts),
                       [&](const Contact& pair) { return can_judge(pair, native, range); });
  return top_contacts(labelled, count, range.least);
}

double strength_correlation(const ContactMap& map, const NativeContacts& native) {
  std::vector<double> strength(native.length);
  for (const auto& [i, j, score] : top_labelled(map, native, native.length, all_ranges)) {
    strength[i] += score;
    strength[j] += score;
  }
  std::vector<double> predicted;
  std::vector<double> observed;
  for (int i = 0; i < native.length; ++i) {
    int labelled = 0;
    int contacts = 0;
    for (int j = 0; j < native.length; ++j) {
      if (!all_ranges.holds(std::abs(i - j))) continue;
      labelled += native.label(i, j) != PairLabel::unknown;
      contacts += native.label(i, j) == PairLabel::contact;
    }
    if (labelled == 0) continue;
    predicted.push_back(strength[i]);
    observed.push_back(contacts);
  }
  return pearson(predicted, observed);
}

}  // namespace

Accuracy judge_pairs(std::span<const Contact> pairs, const NativeContacts& native,
                     const SeparationRange& range) {
  Accuracy accuracy;
  for (const Contact& pair : pairs) {
    if (!can_judge(pair, native, range)) continue;
    ++accuracy.pairs;
    accuracy.correct += native.label(pair.i, pair.j) == PairLabel::contact;
  }
  for (int64_t i = 0; i < native.length; ++i) {
    const int64_t end = std::min(native.length, i + range.most + 1);
    for (int64_t j = i + range.least; j < end; ++j) {
      accuracy.native += native.label(i, j) == PairLabel::contact;
    }
  }
  return accuracy;
}

Accuracy judge_top(const ContactMap& map, const NativeContacts& native, int64_t count,
                   const SeparationRange& range) {
  return judge_pairs(top_labelled(map, native, count, range), native, range);
}

Evaluation evaluate(const ContactMap& map, const NativeContacts& native) {
  Evaluation evaluation{.length = native.length,
                        .strength_correlation = strength_correlation(map, native)};
  for (size_t row = 0; row < casp_ranges.size(); ++row) {
    const std::vector<Contact> top = top_labelled(map, native, native.length, casp_ranges[row]);
    for (size_t column = 0; column < casp_divisors.size(); ++column) {
      const int64_t count = std::min(native.length / casp_divisors[column], std::ssize(top));
      evaluation.table[row][column] =
          judge_pairs(std::span(top).first(count), native, casp_ranges[row]);
    }
  }
  return evaluation;
}

}  // namespace contactnet
