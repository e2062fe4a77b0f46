#include <contactnet/models/inference/job.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include <contactnet/models/inference/live_features.hpp>
#include <contactnet/models/inference/prediction.hpp>

namespace contactnet {
namespace {

/// The model is loaded only if the evidence lacks its features.
LanguageReading language_reading(const Engine& engine, const Evidence& evidence) {
  const Model& model = engine.model();
  const std::string& name = evidence.language_model();
  if (name.empty()) return {};
  if (predictor_of(model).empty()) {
    throw InputError("this model cannot use a language model; pass --language-model none");
  }
  LanguageReading reading{language_key(model)};
  if (LiveFeatures::is_kept(evidence, FeatureSet::language, reading)) return reading;
  reading.model = &engine.language_model(name);
  reading.projection = language_projection(model, *reading.model);
  if (!reading.projection) {
    engine.context().observer().note(
        fmt::format("the weights were not trained with {}, so only its contact map is used", name));
  }
  return reading;
}

}  // namespace

int64_t require_room(const Engine& engine, const std::vector<Stage>& stages, int64_t length,
                     int64_t feature_bytes, int64_t held_bytes) {
  int64_t in_use = feature_bytes;
  for (const Stage& stage : stages) in_use = std::max(in_use, engine.peak_bytes(stage, length));
  // A prior is held from the first stage on.
  if (stages.size() > 1 && engine.context().device() == Device::cpu)
    in_use += length * length * (distance_bins + 1) * size_of(DType::float32);
  // Memory keeps some freed blocks besides.
  const int64_t needed = in_use + std::min(in_use / 2, int64_t{48} << 20);
  require_memory(engine.context(), length, needed, held_bytes);
  return needed;
}

Job::Job(const Engine& engine, int64_t length)
    : engine_(engine),
      turn_(engine.gpu_turn_, std::defer_lock),
      summary_{.length = length, .device = engine.context().device_name()} {
  if (engine.context().device() == Device::cuda) turn_.lock();
  lap_start_ = Clock::now();
}

Job::Job(const Engine& engine, const std::vector<Stage>& stages, Evidence& evidence, Profiles given)
    : Job(engine, evidence.alignment().length()) {
  const Context& context = engine.context();
  const Model& model = engine.model();
  const Alignment& alignment = evidence.alignment();
  const LanguageReading language = language_reading(engine, evidence);
  features_ = std::make_unique<LiveFeatures>(context, evidence, language);
  const FeatureSet profile = profile_set(model.network);
  const bool is_first_use = !LiveFeatures::is_kept(evidence, profile, language);
  given_ = std::move(given);

  std::vector<Stage> to_run = stages;
  if (model.network.has_input("prior")) {
    // The evidence keeps only a prior that rests on it alone.
    if (!given_.pssm && !given_.secondary_structure && !given_.accessibility)
      prior_ = &evidence.priors_[engine.prior_key()];
    if (*prior_) std::erase(to_run, prior_stage(model));
  }
  std::set<FeatureSet> sets{profile};
  for (const Stage& stage : to_run) sets.merge(features_read_by(model.graph(stage.graph)));
  const int64_t columns = language.projection ? language_columns : 0;
  int64_t bytes =
      language.model == nullptr ? 0 : language.model->peak_bytes(summary_.length, columns);
  for (const FeatureSet set : sets) {
    // The precision matrix is made as the input is, since it is not kept.
    if (set == FeatureSet::precision || !LiveFeatures::is_kept(evidence, set, language))
      bytes = std::max(bytes, peak_bytes(set, alignment, context.device()));
  }
  summary_.estimated_bytes = require_room(engine, to_run, summary_.length, bytes);

  summary_.language_model = evidence.language_model();
  summary_.depth = alignment.depth();
  summary_.neff = features_->feature(profile, "neff").values()[0];
  if (const Tensor rest = features_->feature(profile, "rest"))
    summary_.used = {static_cast<int64_t>(rest.values()[0]), rest.values()[1]};
  if (const std::string caution = summary_.caution(); is_first_use && !caution.empty()) {
    context.observer().warn(
        caution + (model.parts.contains(language_part) ? "; add --language-model esm2" : ""));
  }
  if (language.model != nullptr) sets.insert(FeatureSet::language);
  sets.erase(FeatureSet::precision);
  for (const FeatureSet set : sets) features_->feature(set, "");
}

Job::Job(const Engine& engine, const std::vector<Stage>& stages, Tensor precision)
    : Job(engine, precision.dim(1)) {
  const int64_t bytes = precision.bytes();
  const int64_t held = engine.context().device() == Device::cpu ? bytes : 0;
  summary_.estimated_bytes = require_room(engine, stages, summary_.length, 2 * bytes, held);
  features_ = std::make_unique<GivenPrecision>(engine.context(), std::move(precision));
}

QueryView Job::view() {
  const Model& model = engine_.model();
  QueryView view{*features_};
  if (model.parts.contains(property_part))
    view.profiles = complete_profiles(engine_, *features_, given_);
  if (!model.network.has_input("prior")) return view;
  begin_networks();
  if (!*prior_)
    *prior_ = std::make_shared<Prior>(predict_prior(engine_, view, view.source.chains()));
  view.prior = prior_->get();
  return view;
}

void Job::begin_networks() {
  if (!std::exchange(networks_began_, true)) summary_.feature_seconds = lap();
}

RunSummary Job::finish() {
  summary_.network_seconds = lap();
  return summary_;
}

double Job::lap() {
  engine_.context().synchronise();
  const Clock::time_point start = std::exchange(lap_start_, Clock::now());
  return std::chrono::duration<double>(lap_start_ - start).count();
}

}  // namespace contactnet
