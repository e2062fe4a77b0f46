#include <contactnet/train/tasks/property_task.hpp>

#include <algorithm>
#include <numeric>

#include <contactnet/core/numbers.hpp>
#include <contactnet/models/inference/prediction.hpp>
#include <contactnet/models/networks/properties.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/examples.hpp>
#include <contactnet/train/tasks/chain_task.hpp>

namespace contactnet {
namespace {

constexpr int64_t classes = 3;

bool is_labelled(const Chain& chain) {
  return chain.secondary_structure && chain.accessibility;
}

/// A residue whose labels are all zero, or a chain with none, has no weight.
Objective label_objective(const std::string& output, const Tensor& labels, int64_t length) {
  Objective objective{output, Loss::cross_entropy, Tensor::zeros({1, 1, length, classes}),
                      Tensor::zeros({1, 1, length, 1})};
  for (int64_t i = 0; labels && i < length; ++i) {
    const std::span<const float> row = labels.values().subspan(i * classes, classes);
    const float sum = std::reduce(row.begin(), row.end());
    if (sum <= 0) continue;
    std::ranges::transform(row, objective.targets.data() + i * classes,
                           [=](float value) { return value / sum; });
    objective.weights.data()[i] = 1;
  }
  return objective;
}

struct Tally {
  double loss = 0;
  double correct = 0;
  double residues = 0;

  void add(const Tensor& predicted, const Tensor& labels) {
    for (int64_t at = 0; labels && at < labels.size(); at += classes) {
      const auto best = [&](const Tensor& rows) {
        return std::max_element(rows.data() + at, rows.data() + at + classes) - rows.data();
      };
      if (labels.data()[best(labels)] <= 0) continue;
      loss += surprise(predicted.data()[best(labels)], true);
      correct += best(predicted) == best(labels) ? 1 : 0;
      ++residues;
    }
  }
};

class PropertyTask final : public ChainTask {
 public:
  using ChainTask::ChainTask;

  Metrics validate(const Context& context, const Graph& graph) const override {
    Tally structure;
    Tally accessibility;
    for (const Chain& chain : run().valid()) {
      if (!is_labelled(chain)) continue;
      CachedFeatures source(run().cache(), chain);
      const Profiles predicted = complete_profiles(context, graph, source);
      structure.add(predicted.secondary_structure, chain.secondary_structure);
      accessibility.add(predicted.accessibility, chain.accessibility);
    }
    return {
        {"loss", structure.loss / structure.residues + accessibility.loss / accessibility.residues},
        {"structure_accuracy", structure.correct / structure.residues},
        {"accessibility_accuracy", accessibility.correct / accessibility.residues}};
  }

  bool is_saved() const override { return true; }

 private:
  Batch example(const Crop& crop, Random& /*random*/) const override {
    const Chain& chain = run().train()[crop.chain];
    CachedFeatures source(run().cache(), chain);
    return cropped(
        {{},
         {label_objective("secondary_structure_logits", chain.secondary_structure, chain.length),
          label_objective("accessibility_logits", chain.accessibility, chain.length)}},
        {source, crop.residues});
  }
};

}  // namespace

Graph train_property_network(const Context& context, const Run& run, PropertySettings settings,
                             ProcessGroup& group) {
  const RunSettings& common = run.settings();
  const int64_t labelled = std::ranges::count_if(run.train(), is_labelled);
  const bool can_learn = labelled > 0 && std::ranges::any_of(run.valid(), is_labelled);
  if (!can_learn && !run.start()) {
    throw InputError(
        (labelled == 0 ? common.train : common.valid)[0].string(),
        "no row has ss_labels and acc_labels, which RCMPM's property network learns from");
  }
  Graph graph =
      can_learn
          ? run.with_starting_weights(
                build_property_network(settings.model, common.extended ? "columns" : "profile"),
                property_part)
          : run.start()->graph(property_part);
  run.prepare(graph);
  if (!can_learn) return graph;

  const int processes = group.rank().count;
  settings.sampling.batch = round_up(settings.sampling.batch, processes);
  settings.sampling.labelled_only = true;
  settings.training.seed = common.training.seed;
  settings.training.starts_trained = common.training.starts_trained;
  context.observer().note("training the property network");
  return train(context, PropertyTask(run, settings.sampling, graph), settings.training,
               common.output / properties_folder, run.identity(), group);
}

}  // namespace contactnet
