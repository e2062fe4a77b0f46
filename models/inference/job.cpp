#include <contactnet/models/inference/job.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include <contactnet/models/inference/live_features.hpp>
#include <contactnet/models/inference/prediction.hpp>

namespace contactnet {

int64_t require_room(const Engine& engine, const std::vector<Stage>& stages, int64_t length,
                     int64_t feature_bytes, int64_t held_bytes) {
  int64_t in_use = feature_bytes;
  for (const Stage& stage : stages) in_use = std::max(in_use, engine.peak_bytes(stage, length));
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

Job::Job(const Engine& engine, const std::vector<Stage>& stages, Evidence& evidence)
    : Job(engine, evidence.alignment().length()) {
  const Context& context = engine.context();
  const Model& model = engine.model();
  const Alignment& alignment = evidence.alignment();
  const LanguageModel* language = nullptr;
  Tensor projection;
  if (const std::string& name = evidence.language_model(); !name.empty()) {
    if (predictor_of(model).empty()) {
      throw InputError("this model cannot use a language model; pass --language-model none");
    }
    language = &engine.language_model(name);
    projection = language_projection(model, *language);
    summary_.language_model = name;
    if (!projection) {
      context.observer().note(fmt::format(
          "the weights were not trained with {}, so only its contact map is used", name));
    }
  }
  features_ = std::make_unique<LiveFeatures>(context, evidence, language, projection);

  std::set<FeatureSet> sets{FeatureSet::columns};
  for (const Stage& stage : stages) sets.merge(features_read_by(model.graph(stage.graph)));
  int64_t bytes = language == nullptr ? 0 : language->peak_bytes(summary_.length, language_columns);
  for (const FeatureSet set : sets)
    bytes = std::max(bytes, peak_bytes(set, alignment, context.device()));
  summary_.estimated_bytes = require_room(engine, stages, summary_.length, bytes);

  summary_.depth = alignment.depth();
  summary_.neff = features_->feature(FeatureSet::columns, "neff").values()[0];
  if (const std::string caution = summary_.caution(); !caution.empty())
    context.observer().warn(caution);
  if (language != nullptr) sets.insert(FeatureSet::language);
  // The precision matrix is made as the input is, since it is not kept.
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

void Job::begin_networks() {
  summary_.feature_seconds = lap();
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
