#include <contactnet/data/statistics.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include <contactnet/core/error.hpp>

namespace contactnet {
namespace {

void check_same_size(size_t a, size_t b) {
  if (a != b) throw Error("paired statistics need two series of the same length");
}

bool has_nan(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return std::isnan(value); });
}

bool varies(std::span<const double> values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

/// From 1, ties sharing their mean rank; all NaN if any value is.
std::vector<double> ranks_of(std::span<const double> values) {
  std::vector<double> ranks(values.size(), NAN);
  if (has_nan(values)) return ranks;
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  for (size_t i = 0; i < values.size(); ++i) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), values[i]);
    ranks[i] = (first - sorted.begin()) + ((end - first) + 1) / 2.0;
  }
  return ranks;
}

int sign_of_difference(double a, double b) {
  return (a > b) - (a < b);
}

}  // namespace

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double pearson(std::span<const double> x, std::span<const double> y) {
  check_same_size(x.size(), y.size());
  if (!varies(x) || !varies(y)) return NAN;
  const double mean_x = mean(x);
  const double mean_y = mean(y);
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    xy += (x[i] - mean_x) * (y[i] - mean_y);
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    yy += (y[i] - mean_y) * (y[i] - mean_y);
  }
  return xy / std::sqrt(xx * yy);
}

double spearman(std::span<const double> x, std::span<const double> y) {
  return pearson(ranks_of(x), ranks_of(y));
}

double kendall(std::span<const double> x, std::span<const double> y) {
  check_same_size(x.size(), y.size());
  if (has_nan(x) || has_nan(y)) return NAN;
  int64_t agreement = 0;
  int64_t untied_x = 0;
  int64_t untied_y = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const int along_x = sign_of_difference(x[i], x[j]);
      const int along_y = sign_of_difference(y[i], y[j]);
      agreement += along_x * along_y;
      untied_x += along_x != 0;
      untied_y += along_y != 0;
    }
  }
  return agreement / std::sqrt(static_cast<double>(untied_x) * untied_y);
}

double roc_auc(std::span<const double> scores, const std::vector<bool>& positive) {
  check_same_size(scores.size(), positive.size());
  const std::vector<double> ranks = ranks_of(scores);
  double rank_sum = 0;
  double positives = 0;
  for (size_t i = 0; i < ranks.size(); ++i) {
    if (!positive[i]) continue;
    rank_sum += ranks[i];
    ++positives;
  }
  return (rank_sum - positives * (positives + 1) / 2) / (positives * (ranks.size() - positives));
}

}  // namespace contactnet
