#pragma once

// The steps from features to a predicted map, which Refiner, Scorer and training share.

#include <string>
#include <vector>

#include <contactnet/models/inference/engine.hpp>
#include <contactnet/models/inputs/inputs.hpp>

namespace contactnet {

/// The name of the model's graph that predicts from the evidence alone; empty if it has none.
std::string predictor_of(const Model& model);

/// The model's projection of attention maps, if it was trained with this language model.
Tensor language_projection(const Model& model, const LanguageModel& language);

/// Changes with the language model that the weights were trained with, and how they read it.
std::string language_key(const Model& model);
/// Changes with all that stands between the evidence and the prior.
std::string prior_key(const Model& model);

/// Fills in the absent profiles, with the model's property network.
Profiles complete_profiles(const Context& context, const Graph& properties, FeatureSource& source,
                           Profiles given = {});
/// The same with the plan that an engine keeps.
Profiles complete_profiles(const Engine& engine, FeatureSource& source, Profiles given = {});

/// [L, L] scores that serve where no rough map is given: the language model's, or else the
/// couplings that this predictor reads. Absent if there is neither.
Tensor default_rough_scores(const Graph& predictor, FeatureSource& source);

/// Those for the residues shown, which divide into `chains`. A second pass takes the view's prior.
ContactMap default_rough_map(const Graph& predictor, const QueryView& view,
                             const ChainLayout& chains);

/// All the inputs of an RCMPM.
NamedTensors predictor_inputs(const Graph& predictor, const QueryView& view,
                              const ContactMap& rough);

/// The stage that gives a Prior, and its result from the default rough map.
Stage prior_stage(const Model& model);
Prior predict_prior(const Engine& engine, const QueryView& view, const ChainLayout& chains);

/// A stage of the main graph, after the prior's if it reads one.
std::vector<Stage> stages_up_to(const Model& model, Stage last);

}  // namespace contactnet
