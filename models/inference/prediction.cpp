#include <contactnet/models/inference/prediction.hpp>

#include <utility>
#include <vector>

namespace contactnet {
namespace {

template <typename Predict>
Profiles completed(Profiles given, FeatureSource& source, const Predict& predict) {
  if (!given.pssm) given.pssm = source.feature(FeatureSet::columns, "pssm");
  if (given.secondary_structure && given.accessibility) return given;
  const NamedTensors outputs = predict({"secondary_structure", "accessibility"});
  const Shape shape = {source.length(), 3};
  if (!given.secondary_structure)
    given.secondary_structure = outputs.at("secondary_structure").reshaped(shape);
  if (!given.accessibility) given.accessibility = outputs.at("accessibility").reshaped(shape);
  return given;
}

}  // namespace

std::string predictor_of(const Model& model) {
  if (model.parts.contains(evolutionary_part)) return evolutionary_part;
  return model.kind == ModelKind::rcmpm ? main_graph : "";
}

Tensor language_projection(const Model& model, const LanguageModel& language) {
  const auto trained_with = model.notes.find(language_note);
  if (trained_with == model.notes.end() || trained_with->second != language.fingerprint())
    return {};
  const Tensor kernel = model.graph(language_part).nodes().back().weights.at(0);
  return kernel.reshaped({language.attention_maps(), language_columns});
}

Profiles complete_profiles(const Context& context, const Graph& properties, FeatureSource& source,
                           Profiles given) {
  return completed(std::move(given), source, [&](const std::vector<std::string>& outputs) {
    return Plan(context, properties, outputs).run(query_inputs(properties, {source}));
  });
}

Profiles complete_profiles(const Engine& engine, FeatureSource& source, Profiles given) {
  return completed(std::move(given), source, [&](const std::vector<std::string>& outputs) {
    return engine.run({property_part, outputs},
                      query_inputs(engine.model().graph(property_part), {source}));
  });
}

Tensor default_rough_scores(const Graph& predictor, FeatureSource& source) {
  if (Tensor contacts = source.feature(FeatureSet::language, "contacts")) return contacts;
  return predictor.has_input("statistics") ? source.feature(FeatureSet::statistics, "plmdca")
                                           : source.feature(FeatureSet::covariation, "scores");
}

ContactMap default_rough_map(const Graph& predictor, const QueryView& view,
                             const ChainLayout& chains) {
  if (predictor.has_input("prior")) return map_from_matrix(view.prior->contacts(), chains);
  const Tensor scores = default_rough_scores(predictor, view.source);
  if (!scores) return {.length = std::ssize(view.residues), .chains = chains};
  return map_from_matrix(select_from_matrix(scores, view.residues), chains);
}

NamedTensors predictor_inputs(const Graph& predictor, const QueryView& view,
                              const ContactMap& rough) {
  NamedTensors inputs = map_inputs(predictor, {.map = rough, .prior = view.prior});
  inputs.merge(query_inputs(predictor, view));
  return inputs;
}

Stage prior_stage(const Model& model) {
  return {predictor_of(model), {"contacts", "distances"}};
}

Prior predict_prior(const Engine& engine, const QueryView& view, const ChainLayout& chains) {
  const Stage stage = prior_stage(engine.model());
  const Graph& predictor = engine.model().graph(stage.graph);
  NamedTensors outputs = engine.run(
      stage, predictor_inputs(predictor, view, default_rough_map(predictor, view, chains)));
  return {outputs.at("contacts"), std::move(outputs.at("distances"))};
}

}  // namespace contactnet
