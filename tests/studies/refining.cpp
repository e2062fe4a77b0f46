#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/models/inputs/map_inputs.hpp>
#include <contactnet/train/data/misfolding.hpp>
#include "tests/studies/figures.hpp"
#include "tests/studies/studies.hpp"

namespace contactnet::study {
namespace {

double long_precision(const ContactMap& map, const NativeContacts& native, int64_t count) {
  return judge_top(map, native, count, long_range).precision();
}

/// Of the 10 L pairs, 12 or more apart, that are likeliest to lie within 20 angstroms, each taken
/// at its mean distance there.
double distance_error(const Tensor& distances, const NativeContacts& native) {
  std::vector<std::pair<float, double>> errors;
  for (int64_t pair = 0; pair < std::ssize(native.distances); ++pair) {
    if (pair % native.length - pair / native.length < 12 || std::isnan(native.distances[pair]))
      continue;
    const float* bins = distances.data() + pair * distance_bins;
    double sum = 0;
    for (int bin = 1; bin < distance_bins; ++bin) sum += bins[bin] * (1.75 + 0.5 * bin);
    errors.emplace_back(bins[0], std::abs(sum / (1 - bins[0]) - native.distances[pair]));
  }
  std::ranges::sort(errors);
  errors.resize(std::min<size_t>(errors.size(), 10 * native.length));
  double total = 0;
  for (const auto& [beyond, error] : errors) total += error;
  return total / static_cast<double>(errors.size());
}

/// The long-range precision of the truth's own top list, which is the whole truth if that is short.
void add_refined_truth(const Chain& chain, Evidence& evidence, const Refiner& refiner,
                       Table& table) {
  ContactMap truth = map_of(chain.native);
  const int64_t count =
      std::min(chain.length, judge_pairs(truth.contacts, chain.native, long_range).native);
  const auto refined = [&] {
    return long_precision(refiner.refine(evidence, {truth}).refined, chain.native, count);
  };
  table["the true structure, refined"].push_back(refined());
  truth.distances.clear();
  for (Contact& pair : truth.contacts) pair.score = 1;
  table["the true contacts, refined"].push_back(refined());
}

/// The first row is all the queries; every other covers one of them.
Alignment joined(const std::vector<Alignment>& parts) {
  Alignment whole;
  for (const Alignment& part : parts) {
    whole.query += part.query;
    whole.states.insert(whole.states.end(), part.row(0).begin(), part.row(0).end());
  }
  int64_t start = 0;
  for (const Alignment& part : parts) {
    for (int64_t row = 1; row < part.depth(); ++row) {
      whole.states.resize(whole.states.size() + whole.length());
      std::ranges::copy(part.row(row), whole.states.end() - whole.length() + start);
    }
    start += part.length();
  }
  return whole;
}

}  // namespace

void report_refining(const Benchmark& benchmark, const Refiner& refiner) {
  constexpr int64_t longest_for_truth = 170;
  Table table;
  for (const Chain& chain : benchmark.chains) {
    const Alignment alignment = benchmark.alignment(chain);
    Evidence evidence(alignment, benchmark.language_model);
    const auto precision = [&](const ContactMap& map) {
      return long_precision(map, chain.native, chain.length);
    };
    const RefineResult alone = refiner.refine(
        evidence, {},
        refiner.predicts_distances() ? Prediction::distances_too : Prediction::contacts);
    for (const DepthGroup& group : depth_groups) {
      if (*alone.run.neff >= group.least && *alone.run.neff < group.beyond)
        table[fmt::format("long top L, {}", group.name)].push_back(precision(alone.refined));
    }
    table["long top L/5"].push_back(long_precision(alone.refined, chain.native, chain.length / 5));
    table["top 50 between chains"].push_back(
        judge_top(alone.refined, chain.native, 50, inter_range).precision());
    if (alone.distances)
      table["error of 10 L distances"].push_back(distance_error(alone.distances, chain.native));
    if (chain.length <= longest_for_truth) add_refined_truth(chain, evidence, refiner, table);
    for (size_t k = 0; k < chain.maps.size(); ++k) {
      const ContactMap& map = chain.maps[k];
      // A structure may have fewer than L contacts, and is then compared at its own number.
      const int64_t count =
          map.complete ? std::lround(judge_top(map, chain.native, chain.length, long_range).pairs)
                       : chain.length;
      table[method_of(chain, k) + ", long top L"].push_back(precision(map));
      table[method_of(chain, k) + ", refined"].push_back(
          long_precision(refiner.refine(evidence, {map}).refined, chain.native, count));
    }
  }
  table.print();
}

void report_domains(const Benchmark& benchmark, const Refiner& refiner) {
  constexpr size_t domains = 4;
  Table table;
  for (size_t first = 0; first + domains <= benchmark.chains.size(); first += domains) {
    std::vector<Alignment> parts;
    for (size_t k = first; k < first + domains; ++k)
      parts.push_back(benchmark.alignment(benchmark.chains[k]));
    const Tensor together = matrix_from_map(refiner.refine(joined(parts)).refined);
    int64_t start = 0;
    for (size_t k = 0; k < domains; ++k) {
      const Chain& chain = benchmark.chains[first + k];
      Residues residues(chain.length);
      std::iota(residues.begin(), residues.end(), start);
      start += chain.length;
      const double alone =
          long_precision(refiner.refine(parts[k]).refined, chain.native, chain.length);
      const double within = long_precision(map_from_matrix(select_from_matrix(together, residues)),
                                           chain.native, chain.length);
      table["long top L, each alone"].push_back(alone);
      table["long top L, joined"].push_back(within);
      table["change"].push_back(within - alone);
    }
  }
  table.print();
}

}  // namespace contactnet::study
