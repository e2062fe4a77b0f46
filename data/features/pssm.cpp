// After Altschul and others (Nucleic Acids Research 25:3389, 1997): position-based row weights, and
// pseudocounts from the substitutions that BLOSUM62 expects of the residues seen.

#include <contactnet/data/features/pssm.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <gemmi/seqalign.hpp>
#include <numeric>
#include <vector>

namespace contactnet {
namespace {

constexpr int amino_acids = state_count - 1;
constexpr double pseudocounts = 10;

using Distribution = std::array<double, amino_acids>;
using StateCounts = std::array<double, state_count>;

/// Robinson and Robinson's frequencies (PNAS 88:8880, 1991), in the order of the states.
constexpr Distribution background = {0.07805, 0.01925, 0.05364, 0.06295, 0.03856, 0.07377, 0.02199,
                                     0.05142, 0.05744, 0.09019, 0.02243, 0.04487, 0.05203, 0.04264,
                                     0.05129, 0.07120, 0.05841, 0.06441, 0.01330, 0.03216};

/// Row a: what replaces amino acid a.
std::array<Distribution, amino_acids> substitutions() {
  constexpr std::string_view blosum_order = "ARNDCQEGHILKMFPSTWYV";
  const auto& scores = gemmi::AlignmentScoring::blosum62()->score_matrix;
  const auto place = [&](int a) { return blosum_order.find(state_letters[a + 1]); };
  std::array<Distribution, amino_acids> rows{};
  for (int a = 0; a < amino_acids; ++a) {
    for (int b = 0; b < amino_acids; ++b) {
      rows[a][b] = background[b] * std::exp(pssm_unit * scores[place(a) * amino_acids + place(b)]);
    }
  }
  return rows;
}

std::vector<StateCounts> count_states(const Alignment& alignment,
                                      const std::vector<double>& weights) {
  std::vector<StateCounts> counts(alignment.length());
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const auto states = alignment.row(row);
    for (size_t i = 0; i < states.size(); ++i) counts[i][states[i]] += weights[row];
  }
  return counts;
}

double kinds_of_residue(const StateCounts& counts) {
  return static_cast<double>(
      std::count_if(counts.begin() + 1, counts.end(), [](double count) { return count > 0; }));
}

/// Henikoff's weights: each column shares one unit among its kinds of residue, and each kind among
/// its rows. A row takes the mean over the columns that it covers.
std::vector<double> position_based_weights(const Alignment& alignment) {
  std::vector<double> weights(alignment.depth(), 1);
  std::vector<StateCounts> shares = count_states(alignment, weights);
  for (StateCounts& column : shares) {
    const double kinds = kinds_of_residue(column);
    for (double& share : column) share = share > 0 && kinds > 0 ? 1 / (kinds * share) : 0;
    column[0] = 0;
  }
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const auto states = alignment.row(row);
    double sum = 0;
    for (size_t i = 0; i < states.size(); ++i) sum += shares[i][states[i]];
    const int64_t covered = std::ssize(states) - std::ranges::count(states, 0);
    weights[row] = sum / static_cast<double>(std::max<int64_t>(covered, 1));
  }
  return weights;
}

/// The independent observations behind a column beyond the first, judged by the kinds of residue
/// in the columns around it.
double evidence(const std::vector<double>& kinds, int64_t column) {
  constexpr int64_t reach = 10;
  const auto first = kinds.begin() + std::max<int64_t>(0, column - reach);
  const auto last = kinds.begin() + std::min(std::ssize(kinds), column + reach + 1);
  return std::max(0.0, std::reduce(first, last) / static_cast<double>(last - first) - 1);
}

}  // namespace

Tensor position_specific_scores(const Alignment& alignment) {
  const auto replacements = substitutions();
  const auto counts = count_states(alignment, position_based_weights(alignment));
  std::vector<double> kinds(counts.size());
  std::ranges::transform(counts, kinds.begin(), kinds_of_residue);

  Tensor scores = Tensor::zeros({alignment.length(), amino_acids});
  for (int64_t i = 0; i < alignment.length(); ++i) {
    const double* residues = &counts[i][1];
    const double total = std::reduce(residues, residues + amino_acids);
    if (total == 0) continue;
    const double observations = evidence(kinds, i);
    for (int b = 0; b < amino_acids; ++b) {
      double expected = 0;
      for (int a = 0; a < amino_acids; ++a) expected += residues[a] * replacements[a][b];
      const double frequency = (observations * residues[b] + pseudocounts * expected) /
                               ((observations + pseudocounts) * total);
      scores.data()[i * amino_acids + b] =
          static_cast<float>(std::log(frequency / background[b]) / pssm_unit);
    }
  }
  return scores;
}

}  // namespace contactnet
