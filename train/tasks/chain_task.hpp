#pragma once

#include <vector>

#include <contactnet/core/random.hpp>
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

 protected:
  /// For the whole chain: all inputs but the precision matrix's, and losses that are sums over the
  /// chain. A batch's loss is their mean for each residue.
  virtual Batch example(const Chain& chain, Random& random) const = 0;

  const Run& run() const { return run_; }
  /// The precision matrix's inputs for the whole chain.
  NamedTensors whole_precision(const Chain& chain) const;
  /// Writes the run's model file, with its settings and these metrics as notes.
  void save_as(Model model, const Metrics& metrics) const;

 private:
  Batch cropped_example(const Crop& crop, Random& random) const;

  const Run& run_;
  Sampler sampler_;
  Graph graph_;
  mutable Memory host_;
};

}  // namespace contactnet
