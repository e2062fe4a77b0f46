#pragma once

#include <vector>

#include <contactnet/core/random.hpp>
#include <contactnet/models/inputs/inputs.hpp>
#include <contactnet/models/model.hpp>
#include <contactnet/train/data/feature_cache.hpp>
#include <contactnet/train/data/sampler.hpp>
#include <contactnet/train/task.hpp>
#include <contactnet/train/tasks/run.hpp>

namespace contactnet {

/// A task whose examples are crops of protein chains. The run must outlive it.
class ChainTask : public Task {
 public:
  ChainTask(const Run& run, const SamplingSettings& sampling, Graph graph);

  Graph build() const override { return graph_; }
  int64_t steps_per_epoch() const override { return sampler_.steps_per_epoch(); }
  Batch batch(int64_t epoch, int64_t step, const Rank& rank) const override;
  bool is_saved() const override;

 protected:
  /// Its losses are sums over the crop. A batch's loss is their mean for each residue.
  virtual Batch example(const Crop& crop, Random& random) const = 0;

  /// Crops an example that was made for the whole chain, and adds the query's inputs.
  Batch cropped(Batch whole, const QueryView& view) const;
  const Graph& graph() const { return graph_; }
  /// The CPU, with one thread.
  const Context& host() const { return host_; }
  const Run& run() const { return run_; }
  /// Writes the run's model file, with its settings and these metrics as notes.
  void save_as(Model model, const Metrics& metrics) const;

 private:
  const Run& run_;
  Sampler sampler_;
  Graph graph_;
  Context host_;
};

}  // namespace contactnet
