#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include <contactnet/data/statistics.hpp>
#include <contactnet/train/data/examples.hpp>
#include <contactnet/train/data/misfolding.hpp>
#include <contactnet/train/data/scene_maps.hpp>
#include <contactnet/train/tasks/scene_task.hpp>
#include <contactnet/train/tasks/score_tally.hpp>
#include <contactnet/train/tasks/tasks.hpp>

namespace contactnet {
namespace {

/// From 0 to 1. Structure predictors fail where a language model knows little.
float difficulty(const Prior& prior, const ChainLayout& chains) {
  const ContactMap map = map_from_matrix(prior.contacts(), chains);
  float sum = 0;
  for (const Contact& pair : top_contacts(map, map.length)) sum += pair.score;
  return std::clamp(1.6F - 1.8F * sum / static_cast<float>(map.length), 0.05F, 1.0F);
}

class ExtendedRrqnetTask final : public SceneTask {
 public:
  ExtendedRrqnetTask(const Run& run, const Model& model, std::optional<CachedFeature> language,
                     const Model& teacher, const CandidateSettings& candidates)
      : SceneTask(run, model, std::move(language), teacher), candidates_(candidates) {}

  /// Besides ScoreTally's figures: by how much the manifest's maps, the true structure and the
  /// teacher's own map are overrated.
  Metrics validate(const Context& context, const Graph& graph) const override {
    const Plan plan(context, graph, {"confidence"});
    ScoreTally tally;
    std::map<std::string, std::vector<double>> excesses;
    for (int64_t index = 0; index < std::ssize(run().valid()); ++index) {
      const Chain& chain = run().valid()[index];
      Scene scene = validation_scene(index, {.language = !chain.has_alignment() || index % 3 == 0});
      const Prior& prior = scene.prior();
      const Plan::Shared shared = plan.share(query_inputs(graph, scene.view()));
      const auto judge = [&](const ContactMap& map) {
        const NamedTensors outputs =
            plan.run(map_inputs(graph, {.map = map, .prior = &prior}), shared);
        return tally.add(candidates_of(map), outputs.at("confidence"), chain.native);
      };
      for (const ContactMap& map : chain.maps) excesses["given_excess"].push_back(judge(map));
      excesses["native_excess"].push_back(judge(map_of(chain.native)));
      excesses["own_excess"].push_back(judge(map_from_matrix(scene.prediction(), scene.layout())));
      Random random{index};
      for (size_t made = chain.maps.size(); made < 2; ++made)
        judge(make_map(scene, run().settings().maps, random));
      tally.end_target();
    }
    Metrics metrics = tally.metrics();
    for (const auto& [name, values] : excesses) metrics.emplace_back(name, mean(values));
    return metrics;
  }

 private:
  Batch example(const Crop& crop, Random& random) const override {
    Lighting lighting = training_lighting(crop, random);
    const Chain& chain = run().train()[crop.chain];
    lighting.shuffled =
        !lighting.language && chain.depth == 1 && random.chance(candidates_.shuffled);
    Scene scene = training_scene(crop, lighting);
    const Prior& prior = scene.prior();
    // Every other kind of map draws on the true sequence's fold.
    const MapShares shares = lighting.shuffled ? MapShares{.refined = 1} : run().settings().maps;
    const float hard = lighting.language ? difficulty(prior, scene.layout()) : 0;
    std::map<std::string, std::vector<Tensor>> inputs;
    std::vector<Tensor> targets, weights;
    for (int count = 0; count < candidates_.per_chain; ++count) {
      const auto [map, truth] = random.chance(candidates_.mistaken * hard)
                                    ? mistaken_model(scene, hard, random)
                                    : std::pair(make_map(scene, shares, random), scene.truth());
      for (const auto& [name, input] : map_inputs(graph(), {.map = map, .prior = &prior}))
        inputs[name].push_back(input);
      targets.push_back(contact_targets(truth));
      weights.push_back(pair_weights(map, truth, targets.back()));
    }
    Batch result{query_inputs(graph(), scene.view()),
                 {{"logits", Loss::binary_cross_entropy, stack_images(host(), targets),
                   stack_images(host(), weights)}}};
    for (const auto& [name, parts] : inputs) result.inputs[name] = stack_images(host(), parts);
    return result;
  }

  Tensor pair_weights(const ContactMap& map, const NativeContacts& native,
                      const Tensor& truth) const {
    constexpr float other_pairs_weight = 0.3F;
    // Each pair appears on both sides of the diagonal.
    Tensor weights =
        labelled_pairs(native, min_separation, 0.5F / static_cast<float>(candidates_.per_chain));
    const Tensor listed = candidate_input(candidates_of(map), map.length);
    const std::span<const float> shares = listed.values();
    const std::span<const float> contacts = truth.values();
    const std::span<float> values = weights.values();
    for (size_t pair = 0; pair < values.size(); ++pair) {
      const float as_candidate = contacts[pair] > 0 ? 1 : candidates_.wrong_weight;
      values[pair] *= shares[pair] > 0 ? as_candidate : other_pairs_weight;
    }
    return weights;
  }

  CandidateSettings candidates_;
};

}  // namespace

std::unique_ptr<Task> make_extended_rrqnet_task(const Context& context, const Run& run,
                                                const RrqnetSettings& settings,
                                                const CandidateSettings& candidates,
                                                const std::optional<Model>& predictor) {
  const Graph network = run.with_starting_weights(build_rrqnet(settings));
  Model teacher = predictor ? *predictor : *run.start();
  if (predictor) teacher.parts[evolutionary_part] = evolutionary_module(*predictor);
  Model model{ModelKind::rrqnet, network, teacher.parts, teacher.notes};
  std::erase_if(model.notes, [](const auto& note) { return note.first.starts_with("valid_"); });
  std::optional<CachedFeature> language = prepare_language(context, run, model);
  return std::make_unique<ExtendedRrqnetTask>(run, model, std::move(language), teacher, candidates);
}

}  // namespace contactnet
