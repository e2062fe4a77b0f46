#include <algorithm>
#include <cmath>
#include <utility>

#include <contactnet/layers/plan.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/examples.hpp>
#include <contactnet/train/tasks/chain_task.hpp>
#include <contactnet/train/tasks/score_tally.hpp>
#include <contactnet/train/tasks/tasks.hpp>

namespace contactnet {
namespace {

class RrqnetTask final : public ChainTask {
 public:
  RrqnetTask(const Run& run, const RrqnetSettings& model, const CandidateSettings& candidates)
      : ChainTask(run, run.settings().sampling, run.with_starting_weights(build_rrqnet(model))),
        has_heads_(model.design == RrqnetDesign::compact),
        maps_per_chain_(candidates.per_chain),
        wrong_weight_(candidates.wrong_weight) {
    run.prepare(graph());
    run.prepare(run.maps().features());
  }

  Metrics validate(const Context& context, const Graph& graph) const override {
    constexpr int made_maps = 4;
    const Plan plan(context, graph, {"confidence"});
    ScoreTally tally;
    for (int64_t index = 0; index < std::ssize(run().valid()); ++index) {
      const Chain& chain = run().valid()[index];
      std::vector<ContactMap> maps = chain.maps;
      Random random{index};
      for (int made = 0; made < made_maps; ++made)
        maps.push_back(run().maps().make(chain, run().valid(), random));

      CachedFeatures source(run().cache(), chain);
      const Plan::Shared shared = plan.share(query_inputs(graph, {source}));
      for (const ContactMap& map : maps) {
        const Candidates candidates = candidates_of(map);
        const NamedTensors outputs = plan.run(map_inputs(graph, {map, &candidates}), shared);
        tally.add(candidates, outputs.at("confidence"), chain.native);
      }
      tally.end_target();
    }
    return tally.metrics();
  }

  void save(const Graph& graph, const Metrics& metrics) const override {
    save_as({.kind = ModelKind::rrqnet, .network = graph}, metrics);
  }

 private:
  Batch example(const Crop& crop, Random& random) const override {
    const Chain& chain = run().train()[crop.chain];
    const int64_t area = chain.length * chain.length;
    const Shape shape = {maps_per_chain_, chain.length, chain.length, 1};
    const Tensor candidates = Tensor::zeros(shape);
    Objective listed{"logits", Loss::binary_cross_entropy, Tensor::zeros(shape),
                     Tensor::zeros(shape)};
    Objective others{"contact_logits", Loss::binary_cross_entropy, listed.targets,
                     Tensor::zeros(shape)};
    const Tensor truth = contact_targets(chain.native);
    // Each pair appears on both sides of the diagonal.
    const Tensor labelled =
        labelled_pairs(chain.native, min_separation, 0.5F / static_cast<float>(maps_per_chain_));
    for (int64_t map = 0; map < maps_per_chain_; ++map) {
      const ContactMap made = run().maps().make(chain, run().train(), random);
      const Tensor candidate = candidate_input(
          candidates_of(made, {.top = ListSize::pairs(list_size(chain.length, random))}),
          chain.length);
      for (int64_t pair = 0, at = map * area; pair < area; ++pair, ++at) {
        candidates.data()[at] = candidate.data()[pair];
        listed.targets.data()[at] = truth.data()[pair];
        listed.weights.data()[at] = labelled.data()[pair] * candidate.data()[pair] *
                                    (truth.data()[pair] > 0 ? 1 : wrong_weight_);
        others.weights.data()[at] =
            labelled.data()[pair] * (1 - candidate.data()[pair]) * other_pairs_weight;
      }
    }
    Batch result{{{"candidate", candidates}}, {listed}};
    if (has_heads_)
      result.objectives.insert(result.objectives.end(),
                               {others, distance_objective(chain.native, distance_weight)});
    CachedFeatures source(run().cache(), chain);
    return cropped(std::move(result), {source, crop.residues});
  }

  /// Mostly L, but users may ask for other list lengths.
  static int64_t list_size(int64_t length, Random& random) {
    const float factor = random.chance(0.15F) ? std::exp(random.uniform(-1.8F, 1.2F)) : 1;
    return std::lround(factor * static_cast<float>(length));
  }

  static constexpr float other_pairs_weight = 0.2F;
  static constexpr float distance_weight = 0.1F;

  bool has_heads_;
  int maps_per_chain_;
  float wrong_weight_;
};

}  // namespace

std::unique_ptr<Task> make_rrqnet_task(const Run& run, const RrqnetSettings& model,
                                       const CandidateSettings& candidates) {
  return std::make_unique<RrqnetTask>(run, model, candidates);
}

}  // namespace contactnet
