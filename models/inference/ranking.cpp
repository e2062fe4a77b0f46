// What follows from the figures of scored maps: which is best, and where it is wrong.

#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/models/inference/scorer.hpp>

namespace contactnet {
namespace {

double merit(const MapScore& map) {
  return map.expected_f1.value_or(map.expected_precision);
}

double mean_of(const std::vector<double>& values, int64_t first, int64_t end) {
  return std::reduce(values.begin() + first, values.begin() + end) /
         static_cast<double>(end - first);
}

}  // namespace

void add_truth(ScoreResult& result, std::span<const ContactMap> maps, const NativeContacts& native,
               const PairSelection& selection) {
  for (size_t k = 0; k < maps.size(); ++k)
    result.maps.at(k).truth = judge_map(maps[k], native, selection);
}

std::vector<size_t> ranking(const ScoreResult& result) {
  std::vector<size_t> order(result.maps.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t k) { return merit(result.maps[k]); });
  return order;
}

std::vector<size_t> too_close_to_call(const ScoreResult& result) {
  constexpr double margin = 0.03;
  std::vector<size_t> order = ranking(result);
  if (order.empty()) return {};
  const size_t best = order.front();
  std::erase_if(order, [&](size_t k) {
    return k == best || merit(result.maps[k]) < merit(result.maps[best]) - margin;
  });
  return order;
}

std::vector<double> filled_residue_f1(const MapScore& map) {
  const std::vector<double>& known = map.residue_f1;
  std::vector<double> filled = known;
  const auto is_known = [](double value) { return !std::isnan(value); };
  for (auto gap = known.begin();
       (gap = std::find_if_not(gap, known.end(), is_known)) != known.end();) {
    const auto end = std::find_if(gap, known.end(), is_known);
    const double after = end != known.end() ? *end : NAN;
    const double before = gap != known.begin() ? gap[-1] : after;
    const double value = std::midpoint(before, is_known(after) ? after : before);
    std::fill_n(filled.begin() + (gap - known.begin()), end - gap, is_known(value) ? value : 0);
    gap = end;
  }
  return filled;
}

std::vector<Segment> suspect_segments(const MapScore& map, const ChainLayout& chains) {
  constexpr int64_t reach = 3;
  constexpr int64_t shortest = 5;
  const std::vector<double> figures = filled_residue_f1(map);
  std::vector<Segment> segments;
  for (int chain = 0; chain < chains.count() && !figures.empty(); ++chain) {
    const int64_t start = chains.start(chain);
    const int64_t end = chains.end(chain, std::ssize(figures));
    const auto is_suspect = [&](int64_t i) {
      return i < end && (map.residues.empty() || !map.residues[i].label.empty()) &&
             mean_of(figures, std::max(i - reach, start), std::min(i + reach + 1, end)) < 0.5;
    };
    for (int64_t i = start, first = start; i <= end; ++i) {
      if (is_suspect(i)) continue;
      if (i - first >= shortest) segments.push_back({first, i - 1, mean_of(figures, first, i)});
      first = i + 1;
    }
  }
  return segments;
}

}  // namespace contactnet
