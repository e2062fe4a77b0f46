#include <contactnet/models/inference/prediction.hpp>

#include <utility>
#include <vector>

#include <contactnet/core/fingerprint.hpp>

namespace contactnet {
namespace {

/// The language model's fingerprint; empty if there was none.
std::string language_trained_with(const Model& model) {
  const auto note = model.notes.find(language_note);
  return note == model.notes.end() ? "" : note->second;
}

const Tensor& projection_kernel(const Model& model) {
  return model.graph(language_part).nodes().back().weights.at(0);
}

template <typename Predict>
Profiles completed(Profiles given, const Graph& properties, FeatureSource& source,
                   const Predict& predict) {
  if (!given.pssm) given.pssm = source.feature(profile_set(properties), "pssm");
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
  if (language_trained_with(model) != language.fingerprint()) return {};
  return projection_kernel(model).reshaped({language.attention_maps(), language_columns});
}

std::string language_key(const Model& model) {
  const std::string language = language_trained_with(model);
  if (language.empty()) return "any";
  return Fingerprint().add(language).add(projection_kernel(model)).text();
}

std::string prior_key(const Model& model) {
  const Model predictor{.network = model.graph(predictor_of(model)),
                        .parts = {{property_part, model.graph(property_part)}}};
  return fingerprint_of(predictor) + language_key(model);
}

Profiles complete_profiles(const Context& context, const Graph& properties, FeatureSource& source,
                           Profiles given) {
  return completed(
      std::move(given), properties, source, [&](const std::vector<std::string>& outputs) {
        return Plan(context, properties, outputs).run(query_inputs(properties, {source}));
      });
}

Profiles complete_profiles(const Engine& engine, FeatureSource& source, Profiles given) {
  const Graph& properties = engine.model().graph(property_part);
  return completed(
      std::move(given), properties, source, [&](const std::vector<std::string>& outputs) {
        return engine.run({property_part, outputs}, query_inputs(properties, {source}));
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

std::vector<Stage> stages_up_to(const Model& model, Stage last) {
  if (!model.network.has_input("prior")) return {std::move(last)};
  return {prior_stage(model), std::move(last)};
}

Prior predict_prior(const Engine& engine, const QueryView& view, const ChainLayout& chains) {
  const Stage stage = prior_stage(engine.model());
  const Graph& predictor = engine.model().graph(stage.graph);
  NamedTensors outputs = engine.run(
      stage, predictor_inputs(predictor, view, default_rough_map(predictor, view, chains)));
  return {outputs.at("contacts"), std::move(outputs.at("distances"))};
}

}  // namespace contactnet
