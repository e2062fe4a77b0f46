#pragma once

#include <span>
#include <vector>

namespace [[gnu::visibility("default")]] contactnet {

// Each of these is NaN where it is undefined: too few values, or values that do not vary.

double mean(std::span<const double> values);
double pearson(std::span<const double> x, std::span<const double> y);
/// Ties share their mean rank.
double spearman(std::span<const double> x, std::span<const double> y);
/// Tau-b, which allows for ties.
double kendall(std::span<const double> x, std::span<const double> y);
/// The chance that a positive outscores a negative, a tie counting half.
double roc_auc(std::span<const double> scores, const std::vector<bool>& positive);

}  // namespace contactnet
