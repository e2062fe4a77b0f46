#pragma once

#include <optional>

#include <contactnet/train/data/scene.hpp>
#include <contactnet/train/tasks/chain_task.hpp>

namespace contactnet {

/// The run's cached language features; absent if no chain has them. If `model` has no projection
/// of attention maps yet, one is fitted and added to it.
std::optional<CachedFeature> prepare_language(const Context& context, const Run& run, Model& model);

/// `predictor`'s first pass, which is not trained further, and so is kept in 16 bits.
Graph evolutionary_module(const Model& predictor);

/// A task of an extended design, whose examples are scenes.
class SceneTask : public ChainTask {
 public:
  /// `model` has the graph to train, and all the parts that go with it. `teacher` holds an extended
  /// RCMPM.
  SceneTask(const Run& run, Model model, std::optional<CachedFeature> language,
            const std::optional<Model>& teacher);

  void save(const Graph& graph, const Metrics& metrics) const override;

 protected:
  /// With a random part of the chain's evidence.
  Lighting training_lighting(const Crop& crop, Random& random) const;
  Scene training_scene(const Crop& crop, const Lighting& lighting) const;
  Scene validation_scene(int64_t chain, const Lighting& lighting) const;

 private:
  Model model_;
  std::optional<Engine> teacher_;
  Scenery scenery_;
};

}  // namespace contactnet
