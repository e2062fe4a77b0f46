#pragma once

#include <contactnet/models/networks/blocks.hpp>
#include <contactnet/train/tasks/run.hpp>

namespace contactnet {

struct PropertySettings {
  StackSettings model = {
      .blocks = 4, .width = 48, .kernel = 5, .dilations = {1, 2}, .norm = std::nullopt};
  TrainingSettings training = {
      .epochs = 8,
      .optimiser = {.kind = OptimiserKind::muon, .learning_rate = 4e-3F, .weight_decay = 0.5F},
      .warmup_steps = 30,
      .decay_share = 0.7F,
      .average_steps = 100};
  SamplingSettings sampling = {.batch = 8, .crop = 300};
};

/// Trains the network that predicts secondary structure and accessibility, on the chains that have
/// labels. If there are none, the starting model's serves as it is.
Graph train_property_network(const Context& context, const Run& run, PropertySettings settings,
                             ProcessGroup& group);

}  // namespace contactnet
