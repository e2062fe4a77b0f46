#include <contactnet/train/tasks/scene_task.hpp>

#include <algorithm>
#include <utility>

#include <contactnet/core/fingerprint.hpp>
#include <contactnet/models/networks/extended.hpp>
#include <contactnet/train/data/language_projection.hpp>

namespace contactnet {
namespace {

/// It is cached, since every later entry is named by its exact values.
Tensor fitted_projection(const Context& context, const Run& run, const LanguageModel& language) {
  const std::vector<const Chain*> sample = projection_sample(run.train());
  Fingerprint name;
  name.add(language.fingerprint());
  for (const Chain* chain : sample) name.add(chain->fingerprint).add(fingerprint_of(chain->native));
  const CachedFeature projection{
      "projection-1-" + name.text(), [&](const Context&, const Chain&) {
        return NamedTensors{
            {"projection", fit_language_projection(language, sample, context.observer())}};
      }};
  return run.cache().tensor(*sample[0], projection, "projection");
}

}  // namespace

std::optional<CachedFeature> prepare_language(const Context& context, const Run& run,
                                              Model& model) {
  if (std::ranges::none_of(run.train(), &Chain::with_language) &&
      std::ranges::none_of(run.valid(), &Chain::with_language)) {
    return std::nullopt;
  }
  const std::string& name = run.settings().language.model;
  const LanguageModel language(context, name);
  if (!model.parts.contains(language_part) && model.kind == ModelKind::rcmpm) {
    model.parts[language_part] = projection_graph(fitted_projection(context, run, language));
    model.notes[language_note] = language.fingerprint();
    model.notes[language_width_note] = std::to_string(language.width());
  }
  const Tensor projection = language_projection(model, language);
  if (!projection)
    throw InputError(name, "the starting weights were not trained with this language model");
  CachedFeature feature = cached_language(language, projection);
  run.prepare({feature});
  return feature;
}

Graph evolutionary_module(const Model& predictor) {
  if (!predictor.network.outputs().contains("distances"))
    throw InputError("model.evolutionary must be an RCMPM of the extended design");
  const Context host({.device = "cpu", .threads = 1});
  Graph graph = predictor.graph(predictor_of(predictor));
  for (NodeId id = 0; id < std::ssize(graph.nodes()); ++id) {
    std::vector<Tensor> weights = graph.nodes()[id].weights;
    for (Tensor& weight : weights) weight = host.network().convert(weight, DType::float16);
    graph.set_weights(id, std::move(weights));
  }
  return graph;
}

SceneTask::SceneTask(const Run& run, Model model, std::optional<CachedFeature> language,
                     const std::optional<Model>& teacher)
    : ChainTask(run, run.settings().sampling, model.network),
      model_(std::move(model)),
      scenery_{run.cache(), host(), model_.graph(property_part), std::move(language)} {
  if (teacher) scenery_.teacher = &teacher_.emplace(*teacher, host());
  CachedFeature mean_field = cached(FeatureSet::mean_field);
  mean_field.wanted = [](const Chain& chain) { return chain.depth > 1 && !chain.original; };
  run.prepare({cached(FeatureSet::columns), cached(FeatureSet::covariation), mean_field});
}

void SceneTask::save(const Graph& graph, const Metrics& metrics) const {
  save_as({model_.kind, graph, model_.parts, model_.notes}, metrics);
}

Lighting SceneTask::training_lighting(const Crop& crop, Random& random) const {
  const Chain& chain = run().train()[crop.chain];
  const LanguageSettings& settings = run().settings().language;
  const bool language =
      chain.with_language &&
      random.chance(chain.has_alignment() ? settings.alignment_share : settings.sequence_share);
  // A language model has seen the two stretches as one chain, which would give too much away.
  return {.language = language, .as_complex = !language && random.chance(0.4F)};
}

Scene SceneTask::training_scene(const Crop& crop, const Lighting& lighting) const {
  return {scenery_, run().train(), crop, lighting};
}

Scene SceneTask::validation_scene(int64_t chain, const Lighting& lighting) const {
  return {scenery_, run().valid(), whole_crop(run().valid(), chain), lighting};
}

}  // namespace contactnet
