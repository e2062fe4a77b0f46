#pragma once

// The task of each design. Making one computes the features that the run's cache lacks. The run
// must outlive it.

#include <functional>
#include <memory>
#include <optional>

#include <contactnet/models/networks/rcmpm.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include <contactnet/train/tasks/run.hpp>

namespace contactnet {

struct CandidateSettings {
  int per_chain = 2;
  /// Of a candidate pair that is no contact, against 1 for one that is.
  float wrong_weight = 1;
  /// The share of lone sequences, without a language model, that are shuffled.
  float shuffled = 0;
  /// The share of maps that are well-built wrong models, where a language model knows least.
  float mistaken = 0;
};

std::unique_ptr<Task> make_rrqnet_task(const Run& run, const RrqnetSettings& model,
                                       const CandidateSettings& candidates);

std::unique_ptr<Task> make_rcmpm_task(const Run& run, const RcmpmSettings& model, Graph properties);

/// The evolutionary module is not trained. It is `predictor`, or else the starting model's.
std::unique_ptr<Task> make_extended_rrqnet_task(const Context& context, const Run& run,
                                                const RrqnetSettings& model,
                                                const CandidateSettings& candidates,
                                                const std::optional<Model>& predictor);

/// It trains a second pass if there is a `first_pass`, or the starting model has one.
std::unique_ptr<Task> make_extended_rcmpm_task(const Context& context, const Run& run,
                                               const RcmpmSettings& model,
                                               const std::function<Graph()>& train_properties,
                                               const std::optional<Model>& first_pass);

}  // namespace contactnet
