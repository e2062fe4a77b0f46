#pragma once

#include <cstdint>
#include <filesystem>

#include <contactnet/train/config.hpp>
#include <contactnet/train/optimiser.hpp>
#include <contactnet/train/process_group.hpp>
#include <contactnet/train/task.hpp>

namespace [[gnu::visibility("default")]] contactnet {

struct TrainingSettings {
  int64_t epochs = 50;
  int64_t seed = 1;
  OptimiserSettings optimiser;
  /// The learning rate rises linearly over these steps.
  int64_t warmup_steps = 0;
  /// It falls linearly to zero over this last share of the run.
  float decay_share = 0;
  /// The model that is validated and saved is an average of the weights over about this many of
  /// the latest steps.
  int64_t average_steps = 1;
  /// Hold activations in bfloat16 on a GPU.
  bool mixed_precision = true;
  /// The first weights are validated too, and stay the best unless training improves on them.
  bool starts_trained = false;
};

/// Runs a batch forward and back, adding to the network's gradients. Returns the loss.
double add_gradients(const Context& context, Network& network, const Batch& batch);

/// The training loop of every model. Returns the graph that did best in validation.
///
/// It keeps a checkpoint and a metrics log in `folder`, and goes on from the checkpoint if there is
/// one; that must have been made with the same `identity`. If the context's observer cancels, it
/// saves a checkpoint and throws Cancelled. If a loss is not finite, it throws Error.
Graph train(const Context& context, const Task& task, const TrainingSettings& settings,
            const std::filesystem::path& folder, const SettingValues& identity,
            ProcessGroup& group);

}  // namespace contactnet
