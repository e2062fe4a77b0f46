#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <contactnet/layers/graph.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A loss on one of a graph's outputs, with host tensors as TrainingKernels::add_loss takes them.
struct Objective {
  std::string output;
  Loss loss = Loss::binary_cross_entropy;
  Tensor targets;
  Tensor weights;
};

struct Batch {
  NamedTensors inputs;
  std::vector<Objective> objectives;
};

/// Which of several cooperating processes this is, from 0.
struct Rank {
  int index = 0;
  int count = 1;
};

/// Named figures. The first is "loss", by which the best model is chosen.
using Metrics = std::vector<std::pair<std::string, double>>;

/// What is particular to one model in the training loop.
class Task {
 public:
  virtual ~Task() = default;

  /// The graph to train. Nodes without weights are initialised.
  virtual Graph build() const = 0;
  virtual int64_t steps_per_epoch() const = 0;
  /// This rank's share of a step's batch, weighted so that the ranks' losses add up to the batch's.
  /// The same arguments must give the same batch. Called from several threads at once.
  virtual Batch batch(int64_t epoch, int64_t step, const Rank& rank) const = 0;
  virtual Metrics validate(const Context& context, const Graph& graph) const = 0;
  /// Called with each graph that is the best so far.
  virtual void save(const Graph& /*graph*/, const Metrics& /*metrics*/) const {}
  /// False if what save() wrote is gone.
  virtual bool is_saved() const { return true; }
};

}  // namespace contactnet
