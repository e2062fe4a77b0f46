#pragma once

#include <functional>
#include <vector>

#include <contactnet/models/inference/scorer.hpp>
#include <contactnet/train/data/feature_cache.hpp>

namespace contactnet::study {

/// Chains to report on, with their features.
struct Benchmark {
  const Context& context;
  const FeatureCache& cache;
  std::vector<Chain> chains;

  double neff(const Chain& chain) const;
  /// Float32 [1, L, L, 441] on the host.
  Tensor precision(const Chain& chain) const;
};

/// Judges each of a chain's maps.
using Estimator =
    std::function<std::vector<MapScore>(const Chain&, const std::vector<ContactMap>&)>;

Estimator network_estimator(const Benchmark& benchmark, const Model& model);
/// A pair's confidence is the share of the manifest's other maps that have it in their top L.
Estimator consensus_estimator();
/// Gaussian naive Bayes on a pair's 441 values, fitted to plmDCA's top L pairs of `training`.
Estimator naive_bayes_estimator(const Benchmark& benchmark, const Benchmark& training);

/// These print tables. Intervals are 95%, from resampling the targets.
void report_scoring(const Benchmark& benchmark, const Estimator& estimator);
void report_refining(const Benchmark& benchmark, const Model& model);

}  // namespace contactnet::study
