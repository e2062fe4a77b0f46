#include <algorithm>
#include <cmath>

#include <contactnet/data/plot.hpp>

namespace contactnet {

std::vector<float> coverage_of(const Alignment& alignment) {
  if (alignment.depth() < 2) return {};
  std::vector<float> coverage(alignment.length());
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const std::span<const uint8_t> states = alignment.row(row);
    for (size_t i = 0; i < states.size(); ++i) coverage[i] += states[i] != 0 ? 1 : 0;
  }
  for (float& share : coverage) share /= static_cast<float>(alignment.depth());
  return coverage;
}

std::string secondary_structure_of(const Tensor& probabilities) {
  std::string states;
  const std::span<const float> values = probabilities.values();
  for (size_t at = 0; at + 3 <= values.size(); at += 3) {
    const std::span<const float> row = values.subspan(at, 3);
    const auto top = std::ranges::max_element(row);
    states += *top > 0 ? "HEC"[top - row.begin()] : 'C';
  }
  return states;
}

std::string secondary_structure_of(std::span<const float> distances, int64_t length) {
  if (distances.empty()) return "";
  const auto apart = [&](int64_t i, int64_t j) {
    return std::min(i, j) < 0 || std::max(i, j) >= length ? NAN : distances[i * length + j];
  };
  // In a helix a residue lies beside those one turn on. A strand is extended, and runs along
  // another.
  const auto turns = [&](int64_t i) { return apart(i, i + 3) < 7 && apart(i, i + 4) < 7.3F; };
  const auto pairs_up = [&](int64_t i, int64_t j, int step) {
    return std::abs(i - j) > 3 && apart(i, j) < 6.3F && apart(i + 1, j + step) < 7 &&
           apart(i - 1, j - step) < 7;
  };
  std::string states(length, 'C');
  for (int64_t i = 0; i < length; ++i) {
    if (!(apart(i - 1, i + 2) > 8.5F || apart(i - 2, i + 1) > 8.5F)) continue;
    for (int64_t j = 0; j < length; ++j) {
      if (pairs_up(i, j, 1) || pairs_up(i, j, -1)) states[i] = 'E';
    }
  }
  for (int64_t i = 1; i + 1 < length; ++i) {
    if (states[i - 1] == 'E' && states[i + 1] == 'E') states[i] = 'E';
  }
  for (int64_t i = 0; i < length; ++i) {
    if (states[i] == 'E' && (i == 0 || states[i - 1] != 'E') && states[i + 1] != 'E')
      states[i] = 'C';
  }
  for (int64_t i = 1; i < length; ++i) {
    if (turns(i - 1) && turns(i)) states.replace(i, 4, "HHHH");
  }
  return states;
}

std::vector<double> plddt_of(const ContactMap& model) {
  float lowest = INFINITY;
  float highest = -INFINITY;
  for (const ModelResidue& residue : model.residues) {
    if (residue.label.empty()) continue;
    lowest = std::min(lowest, residue.b_factor);
    highest = std::max(highest, residue.b_factor);
  }
  if (!(lowest < highest) || lowest < 0 || highest > 100) return {};
  // ESMFold and RoseTTAFold write it from 0 to 1.
  const double scale = highest <= 1 ? 1 : 100;
  std::vector<double> plddt;
  plddt.reserve(model.residues.size());
  for (const ModelResidue& residue : model.residues)
    plddt.push_back(residue.label.empty() ? NAN : residue.b_factor / scale);
  return plddt;
}

}  // namespace contactnet
