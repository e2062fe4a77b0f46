#include <contactnet/data/evaluation.hpp>
#include <contactnet/data/statistics.hpp>
#include "tests/studies/figures.hpp"
#include "tests/studies/studies.hpp"

namespace contactnet::study {
namespace {

/// Estimates beside the truth.
struct Comparison {
  std::vector<double> estimates;
  std::vector<double> truths;

  void add(double estimate, double truth) {
    if (std::isnan(truth)) return;
    estimates.push_back(estimate);
    truths.push_back(truth);
  }
};

struct ScoredTarget {
  double neff = 0;
  Comparison score;
  Comparison expected_precision;
  Comparison recall;
  Comparison decoy;
  Comparison pairs;
};

using Sample = std::vector<const ScoredTarget*>;
using Part = Comparison ScoredTarget::*;
using Statistic = double (*)(std::span<const double>, std::span<const double>);

double mean_error(std::span<const double> estimates, std::span<const double> truths) {
  double sum = 0;
  for (size_t index = 0; index < truths.size(); ++index)
    sum += std::abs(estimates[index] - truths[index]);
  return sum / static_cast<double>(truths.size());
}

double excess(std::span<const double> estimates, std::span<const double> truths) {
  return mean(estimates) - mean(truths);
}

double good_map_auc(std::span<const double> estimates, std::span<const double> truths) {
  std::vector<bool> good;
  for (const double truth : truths) good.push_back(truth >= 0.6);
  return roc_auc(estimates, good);
}

Comparison pooled(const Sample& sample, Part part) {
  Comparison all;
  for (const ScoredTarget* target : sample) {
    const Comparison& own = target->*part;
    for (size_t index = 0; index < own.truths.size(); ++index)
      all.add(own.estimates[index], own.truths[index]);
  }
  return all;
}

using Figure = std::function<double(const Sample&)>;

Figure over_all(Part part, Statistic statistic) {
  return [=](const Sample& sample) {
    const Comparison all = pooled(sample, part);
    return statistic(all.estimates, all.truths);
  };
}

/// Two maps would always give 1 or -1, so a target needs three.
Figure per_target(Part part, Statistic statistic) {
  return [=](const Sample& sample) {
    std::vector<double> values;
    for (const ScoredTarget* target : sample) {
      const double value = statistic((target->*part).estimates, (target->*part).truths);
      if ((target->*part).truths.size() > 2 && !std::isnan(value)) values.push_back(value);
    }
    return mean(values);
  };
}

ScoredTarget score_target(const Benchmark& benchmark, size_t index, const Estimator& estimator) {
  const Chain& chain = benchmark.chains[index];
  std::vector<ContactMap> maps = chain.maps;
  maps.push_back(benchmark.foreign_structure(index));
  const std::vector<MapScore> scores = estimator(chain, maps);
  const auto truth = [&](const ContactMap& map) { return judge_map(map, chain.native).accuracy; };

  ScoredTarget target{.neff = benchmark.neff(chain)};
  target.decoy.add(scores.back().score, truth(maps.back()).precision());
  for (size_t map = 0; map < chain.maps.size(); ++map) {
    const MapScore& score = scores[map];
    target.score.add(score.score, truth(maps[map]).precision());
    target.expected_precision.add(score.expected_precision, truth(maps[map]).precision());
    if (score.expected_recall)
      target.recall.add(*score.expected_recall, judge_pairs(score.contacts, chain.native).recall());
    for (const Contact& pair : score.contacts) {
      const PairLabel label = chain.native.label(pair.i, pair.j);
      if (label != PairLabel::unknown)
        target.pairs.add(pair.score, label == PairLabel::contact ? 1 : 0);
    }
  }
  return target;
}

void print_reliability(const Comparison& pairs) {
  std::array<Comparison, 10> bins;
  for (size_t index = 0; index < pairs.truths.size(); ++index) {
    bins[std::min(static_cast<int>(pairs.estimates[index] * 10), 9)].add(pairs.estimates[index],
                                                                         pairs.truths[index]);
  }
  fmt::print("\n| mean confidence | share true | pairs |\n|---|---|---|\n");
  double error = 0;
  for (const Comparison& bin : bins) {
    if (bin.truths.empty()) continue;
    fmt::print("| {:.2f} | {:.2f} | {} |\n", mean(bin.estimates), mean(bin.truths),
               bin.truths.size());
    error += std::abs(excess(bin.estimates, bin.truths)) * static_cast<double>(bin.truths.size());
  }
  fmt::print("\nExpected calibration error: {:.3f}\n",
             error / static_cast<double>(pairs.truths.size()));
}

}  // namespace

void report_scoring(const Benchmark& benchmark, const Estimator& estimator) {
  std::vector<ScoredTarget> targets;
  for (size_t index = 0; index < benchmark.chains.size(); ++index) {
    if (!benchmark.chains[index].maps.empty())
      targets.push_back(score_target(benchmark, index, estimator));
  }
  const Part score = &ScoredTarget::score;
  const Part expected = &ScoredTarget::expected_precision;
  const std::vector<std::pair<const char*, Figure>> figures = {
      {"score: global Pearson r", over_all(score, pearson)},
      {"score: global Spearman", over_all(score, spearman)},
      {"score: global Kendall", over_all(score, kendall)},
      {"score: per-target Pearson r", per_target(score, pearson)},
      {"score: per-target Spearman", per_target(score, spearman)},
      {"score: per-target Kendall", per_target(score, kendall)},
      {"score: AUC", over_all(score, good_map_auc)},
      {"score: mean error", over_all(score, mean_error)},
      {"score: decoy overrated by", over_all(&ScoredTarget::decoy, excess)},
      {"expected precision: global r", over_all(expected, pearson)},
      {"expected precision: mean error", over_all(expected, mean_error)},
      {"expected recall: global r", over_all(&ScoredTarget::recall, pearson)},
      {"expected recall: mean error", over_all(&ScoredTarget::recall, mean_error)}};

  fmt::print("| figure |");
  for (const DepthGroup& group : depth_groups)
    fmt::print(" {} ({}) |", group.name, in_group(targets, group).size());
  fmt::print("\n|---|---|---|---|---|\n");
  for (const auto& [name, figure] : figures) {
    fmt::print("| {} |", name);
    for (const DepthGroup& group : depth_groups)
      fmt::print(" {} |", with_interval(in_group(targets, group), figure));
    fmt::print("\n");
  }
  print_reliability(pooled(in_group(targets, depth_groups[0]), &ScoredTarget::pairs));
}

}  // namespace contactnet::study
