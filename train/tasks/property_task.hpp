#pragma once

#include <contactnet/models/networks/blocks.hpp>
#include <contactnet/train/tasks/chain_task.hpp>

namespace contactnet {

/// Trains the network that predicts secondary structure and accessibility from a profile.
class PropertyTask final : public ChainTask {
 public:
  /// Throws InputError if a manifest has no observed labels.
  PropertyTask(const Run& run, const SamplingSettings& sampling, const StackSettings& model);

  Metrics validate(const Context& context, const Graph& graph) const override;

 private:
  Batch example(const Chain& chain, Random& random) const override;
};

}  // namespace contactnet
