#pragma once

#include <functional>
#include <string>
#include <vector>

#include <contactnet/models/inference/refiner.hpp>
#include <contactnet/models/inference/scorer.hpp>
#include <contactnet/train/data/corpus.hpp>

namespace contactnet::study {

/// Chains to report on, and the evidence that they are judged by.
struct Benchmark {
  const Context& context;
  std::vector<Chain> chains;
  std::string language_model;
  /// Only the query of each alignment is used.
  bool one_row = false;

  Alignment alignment(const Chain& chain) const;
  double neff(const Chain& chain) const;
  /// The structure of the next chain that is as long, or else of the next, from its first resolved
  /// residue.
  ContactMap foreign_structure(size_t index) const;
};

/// The program that made a chain's map, from the name TARGET.METHOD.EXTENSION, less any number.
std::string method_of(const Chain& chain, size_t map);

/// Judges each of a chain's maps.
using Estimator =
    std::function<std::vector<MapScore>(const Chain&, const std::vector<ContactMap>&)>;

Estimator network_estimator(const Benchmark& benchmark, const Scorer& scorer);
/// A pair's confidence is the share of the manifest's other maps that have it in their top L.
Estimator consensus_estimator();
/// Gaussian naive Bayes on a pair's 441 values, fitted to plmDCA's top L pairs of `training`.
Estimator naive_bayes_estimator(const Benchmark& benchmark, const Benchmark& training);

// These print tables. Intervals are 95%, from resampling the targets.

/// On the manifest's ranked maps.
void report_scoring(const Benchmark& benchmark, const Estimator& estimator);
/// On the manifest's predicted structures.
void report_models(const Benchmark& benchmark, const Scorer& scorer);
/// On the true structure, wrong ones, and the refiner's own map.
void report_trust(const Benchmark& benchmark, const Scorer& scorer, const Refiner& refiner);
void report_refining(const Benchmark& benchmark, const Refiner& refiner);
/// On chains joined four at a time, whose rows each cover one.
void report_domains(const Benchmark& benchmark, const Refiner& refiner);

}  // namespace contactnet::study
