#include <contactnet/train/tasks/property_task.hpp>

#include <algorithm>
#include <numeric>

#include <contactnet/models/networks/properties.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/cached_inputs.hpp>
#include <contactnet/train/data/examples.hpp>

namespace contactnet {
namespace {

constexpr int64_t classes = 3;

void require_labels(const std::vector<Chain>& chains, const std::filesystem::path& manifest) {
  const auto labelled = [](const Chain& chain) {
    return chain.secondary_structure && chain.accessibility;
  };
  if (std::ranges::none_of(chains, labelled)) {
    throw InputError(
        manifest.string(),
        "no row has ss_labels and acc_labels, which RCMPM's property network learns from");
  }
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

}  // namespace

PropertyTask::PropertyTask(const Run& run, const SamplingSettings& sampling,
                           const StackSettings& model)
    : ChainTask(run, sampling, build_property_network(model)) {
  require_labels(run.train(), run.settings().train);
  require_labels(run.valid(), run.settings().valid);
}

Batch PropertyTask::example(const Chain& chain, Random& /*random*/) const {
  return {{{"profile", run().cache().tensor(chain, cached_profile(), "profile")}},
          {label_objective("secondary_structure_logits", chain.secondary_structure, chain.length),
           label_objective("accessibility_logits", chain.accessibility, chain.length)}};
}

Metrics PropertyTask::validate(const Context& context, const Graph& graph) const {
  Tally structure;
  Tally accessibility;
  for (const Chain& chain : run().valid()) {
    const Properties predicted = cached_properties(context, run().cache(), chain, graph);
    structure.add(predicted.secondary_structure, chain.secondary_structure);
    accessibility.add(predicted.accessibility, chain.accessibility);
  }
  return {
      {"loss", structure.loss / structure.residues + accessibility.loss / accessibility.residues},
      {"structure_accuracy", structure.correct / structure.residues},
      {"accessibility_accuracy", accessibility.correct / accessibility.residues}};
}

}  // namespace contactnet
