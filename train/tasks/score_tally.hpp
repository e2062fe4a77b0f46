#pragma once

#include <vector>

#include <contactnet/data/native_contacts.hpp>
#include <contactnet/data/selection.hpp>
#include <contactnet/train/task.hpp>

namespace contactnet {

/// rrQNet's estimates beside the truth, over the labelled candidates of validation maps.
class ScoreTally {
 public:
  /// Returns by how much the map's precision is overrated.
  double add(const Candidates& candidates, const Tensor& confidence, const NativeContacts& native);
  void end_target();
  /// The loss; and the expected precision's correlation with the true one, over all maps and within
  /// targets, and its mean error.
  Metrics metrics() const;

 private:
  std::vector<double> losses_;
  std::vector<double> estimates_;
  std::vector<double> precisions_;
  std::vector<double> errors_;
  std::vector<double> correlations_;
  size_t target_start_ = 0;
};

}  // namespace contactnet
