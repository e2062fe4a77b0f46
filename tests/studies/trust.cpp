#include <algorithm>
#include <cmath>

#include <contactnet/data/statistics.hpp>
#include <contactnet/train/data/misfolding.hpp>
#include "tests/studies/figures.hpp"
#include "tests/studies/studies.hpp"

namespace contactnet::study {
namespace {

double excess(const MapScore& score, const ContactMap& map, const Chain& chain) {
  return score.expected_precision - judge_pairs(candidates_of(map), chain.native).precision();
}

/// The native's fold with the sequence a third of the way round it.
ContactMap misthreaded(const NativeContacts& native) {
  Residues residues = whole_chain(native.length);
  std::ranges::rotate(residues, residues.begin() + native.length / 3);
  return map_of(select_truth(native, residues, native.chains));
}

/// The last third is a straight line that touches nothing.
ContactMap partly_unfolded(NativeContacts native) {
  const int64_t length = native.length;
  const int64_t anchor = length - length / 3;
  for (int64_t j = anchor + 1; j < length; ++j) {
    for (int64_t i = 0; i < j; ++i) {
      native.labels[i * length + j] = native.labels[j * length + i] = PairLabel::apart;
      if (native.distances.empty()) continue;
      const float along = 3.4F * static_cast<float>(j - std::max(i, anchor));
      const float across = i < anchor ? std::max(native.distances[i * length + anchor], 8.0F) : 2;
      native.distances[i * length + j] = native.distances[j * length + i] =
          std::hypot(along, across);
    }
  }
  return map_of(native);
}

double own_map_excess(const Alignment& alignment, const Benchmark& benchmark, const Chain& chain,
                      const Scorer& scorer, const Refiner& refiner) {
  Evidence evidence(alignment, benchmark.language_model);
  const std::vector maps{refiner.refine(evidence).refined};
  return excess(scorer.score(evidence, maps).maps[0], maps[0], chain);
}

}  // namespace

void report_trust(const Benchmark& benchmark, const Scorer& scorer, const Refiner& refiner) {
  Table table;
  for (size_t index = 0; index < benchmark.chains.size(); ++index) {
    const Chain& chain = benchmark.chains[index];
    Alignment alignment = benchmark.alignment(chain);
    Evidence evidence(alignment, benchmark.language_model);
    std::vector maps{map_of(chain.native), refiner.refine(evidence).refined,
                     benchmark.foreign_structure(index), misthreaded(chain.native),
                     partly_unfolded(chain.native)};
    maps.insert(maps.end(), chain.maps.begin(), chain.maps.end());
    ScoreResult result = scorer.score(evidence, maps);
    const auto add_excess = [&](const char* name, size_t k) {
      table[name].push_back(excess(result.maps[k], maps[k], chain));
    };
    table["true structure: expected precision"].push_back(result.maps[0].expected_precision);
    add_excess("own map overrated by", 1);
    add_excess("another protein's structure overrated by", 2);
    add_excess("wrongly threaded fold overrated by", 3);
    const std::vector<size_t> order = ranking(result);
    table["a third unfolded outranks the native"].push_back(
        std::ranges::find(order, 4) < std::ranges::find(order, 0) ? 1 : 0);
    result.maps.erase(result.maps.begin() + 2, result.maps.begin() + 5);
    table["true structure ranked first among predictions"].push_back(ranking(result)[0] == 0 ? 1
                                                                                             : 0);

    alignment.states.resize(alignment.length());
    table["own map from one row overrated by"].push_back(
        own_map_excess(alignment, benchmark, chain, scorer, refiner));
    std::ranges::shuffle(alignment.query, Random{chain.length}.engine());
    table["own map of a shuffled sequence overrated by"].push_back(own_map_excess(
        alignment_of(Query::of_sequence(alignment.query)), benchmark, chain, scorer, refiner));
  }
  table.print();
}

void report_models(const Benchmark& benchmark, const Scorer& scorer) {
  Table table;
  std::vector<double> estimates, truths, residue_estimates, residue_truths;
  for (const Chain& chain : benchmark.chains) {
    if (chain.maps.empty()) continue;
    const Alignment alignment = benchmark.alignment(chain);
    Evidence evidence(alignment, benchmark.language_model);
    ScoreResult result = scorer.score(evidence, chain.maps);
    add_truth(result, chain.maps, chain.native);
    double best = 0;
    for (size_t k = 0; k < result.maps.size(); ++k) {
      const MapScore& map = result.maps[k];
      estimates.push_back(map.expected_f1.value());
      truths.push_back(map.truth->accuracy.f1());
      best = std::max(best, truths.back());
      table["error of F1"].push_back(std::abs(estimates.back() - truths.back()));
      table["F1 overrated by, " + method_of(chain, k)].push_back(estimates.back() - truths.back());
      for (size_t i = 0; i < map.residue_f1.size(); ++i) {
        if (std::isnan(map.residue_f1[i] + map.truth->residue_f1[i])) continue;
        residue_estimates.push_back(map.residue_f1[i]);
        residue_truths.push_back(map.truth->residue_f1[i]);
      }
    }
    table["F1 lost by the first choice"].push_back(
        best - result.maps[ranking(result)[0]].truth->accuracy.f1());
  }
  table.print();
  fmt::print("\nPearson r of F1: {:.3f} over {} models, {:.3f} over their residues\n",
             pearson(estimates, truths), truths.size(), pearson(residue_estimates, residue_truths));
}

}  // namespace contactnet::study
