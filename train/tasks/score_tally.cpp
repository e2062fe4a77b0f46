#include <contactnet/train/tasks/score_tally.hpp>

#include <cmath>
#include <span>

#include <contactnet/data/statistics.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include <contactnet/train/data/examples.hpp>

namespace contactnet {

double ScoreTally::add(const Candidates& candidates, const Tensor& confidence,
                       const NativeContacts& native) {
  double loss = 0;
  double expected = 0;
  double correct = 0;
  double count = 0;
  for (size_t k = 0; k < candidates.pairs.size(); ++k) {
    const PairLabel label = native.label(candidates.pairs[k].i, candidates.pairs[k].j);
    if (label == PairLabel::unknown) continue;
    const float share = candidates.shares[k];
    const float value = pair_confidence(confidence, candidates.pairs[k]);
    loss += share * surprise(value, label == PairLabel::contact);
    expected += share * value;
    correct += label == PairLabel::contact ? share : 0;
    count += share;
  }
  if (count == 0) return 0;
  losses_.push_back(loss / count);
  estimates_.push_back(expected / count);
  precisions_.push_back(correct / count);
  errors_.push_back(std::abs(expected - correct) / count);
  return (expected - correct) / count;
}

void ScoreTally::end_target() {
  const double agreement = pearson(std::span(estimates_).subspan(target_start_),
                                   std::span(precisions_).subspan(target_start_));
  if (!std::isnan(agreement)) correlations_.push_back(agreement);
  target_start_ = estimates_.size();
}

Metrics ScoreTally::metrics() const {
  return {{"loss", mean(losses_)},
          {"global_r", pearson(estimates_, precisions_)},
          {"target_r", mean(correlations_)},
          {"error", mean(errors_)}};
}

}  // namespace contactnet
