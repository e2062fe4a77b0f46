#include <contactnet/models/inference/verdict.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <contactnet/models/networks/rrqnet.hpp>

namespace contactnet {
namespace {

/// Expected counts of the contacts in which something takes part.
struct Counts {
  double claimed = 0;
  double correct = 0;
  double real = 0;

  void add(double share, double confidence, double chance) {
    claimed += share;
    correct += share * confidence;
    real += share * confidence + (1 - share) * chance;
  }
  double f1() const { return 2 * correct / (claimed + real); }
};

void add_figures_of_all_pairs(const ContactMap& map, const Candidates& candidates,
                              const PairSelection& selection, const NamedTensors& outputs,
                              MapScore& score) {
  const auto [first, end] = selection.region ? selection.region->positions(map.length, map.chains)
                                             : std::pair<int64_t, int64_t>{0, map.length};
  const Tensor share_matrix = candidate_input(candidates, map.length);
  const float* shares = share_matrix.data();
  const Tensor& confidences = outputs.at("confidence");
  const Tensor& chances = outputs.at("contacts");
  Counts all;
  std::vector<Counts> residues(map.length);
  for (int i = static_cast<int>(first); i < end; ++i) {
    for (int j = i + 1; j < end; ++j) {
      if (map.chains.separation(i, j) < selection.separation.value_or(min_separation)) continue;
      const float share = shares[i * map.length + j];
      const float confidence = share > 0 ? pair_confidence(confidences, {i, j}) : 0;
      const Contact pair{i, j, pair_confidence(chances, {i, j})};
      for (Counts* counts : {&all, &residues[i], &residues[j]})
        counts->add(share, confidence, pair.score);
      if (share == 0 && is_accepted(pair)) score.missed.push_back(pair);
    }
  }
  std::ranges::stable_sort(score.missed, std::greater(), &Contact::score);
  score.expected_recall = all.real > 0 ? all.correct / all.real : 0;
  score.expected_f1 = all.f1();
  for (const Counts& counts : residues)
    score.residue_f1.push_back(counts.claimed > 0 || counts.real > 0.5 ? counts.f1() : NAN);
}

}  // namespace

MapScore score_map(const ContactMap& map, const Candidates& candidates,
                   const PairSelection& selection, const NamedTensors& outputs) {
  MapScore score{.contacts = candidates.pairs, .pairs = candidates.count, .residues = map.residues};
  const Tensor& confidences = outputs.at("confidence");
  double correct = 0;
  double accepted = 0;
  for (size_t k = 0; k < score.contacts.size(); ++k) {
    Contact& pair = score.contacts[k];
    pair.score = pair_confidence(confidences, pair);
    correct += candidates.shares[k] * pair.score;
    accepted += is_accepted(pair) ? candidates.shares[k] : 0;
  }
  score.score = accepted / (selection.empty() && !map.complete ? map.length : candidates.count);
  score.expected_precision = correct / candidates.count;
  if (outputs.contains("contacts"))
    add_figures_of_all_pairs(map, candidates, selection, outputs, score);
  return score;
}

bool contradict_each_other(const MapScore& first, const MapScore& second) {
  std::map<std::pair<int, int>, double> either;
  double most_contacts = 0;
  for (const MapScore* map : {&first, &second}) {
    const double recall = map->expected_recall.value_or(0);
    // The pairs of a tie count in part, and would seem too many.
    if (recall == 0 || std::ssize(map->contacts) != map->pairs) return false;
    most_contacts = std::max(most_contacts, map->expected_precision * map->pairs / recall);
    for (const auto& [i, j, confidence] : map->contacts)
      either[{i, j}] = std::max<double>(either[{i, j}], confidence);
  }
  double correct = 0;
  for (const auto& [pair, confidence] : either) correct += confidence;
  return correct > 1.25 * most_contacts;
}

int likely_shift(const Candidates& candidates, const Prior& prior) {
  const int64_t length = prior.contacts().dim(0);
  const auto support = [&](int shift) {
    double sum = 0;
    for (const auto& [i, j, score] : candidates.pairs) {
      if (i + shift >= 0 && j + shift < length)
        sum += prior.contacts().values()[(i + shift) * length + j + shift];
    }
    return sum;
  };
  // Chance alone moves a sum of n probabilities by less than the root of n.
  const double clearly_more = 1.25 * support(0) + std::sqrt(candidates.pairs.size()) / 2;
  const int shift = support(1) >= support(-1) ? 1 : -1;
  return support(shift) > clearly_more ? shift : 0;
}

}  // namespace contactnet
