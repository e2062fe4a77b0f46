#include <contactnet/models/inference/refiner.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <contactnet/core/version.hpp>
#include <contactnet/layers/checks.hpp>
#include <contactnet/models/inference/engines.hpp>
#include <contactnet/models/inference/job.hpp>
#include <contactnet/models/inference/prediction.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>

namespace contactnet {
namespace {

void check_profile(const Tensor& profile, std::string_view name, const Shape& shape) {
  if (!profile) return;
  if (profile.shape() != shape) {
    throw InputError(fmt::format("the {} must be {}, not {}", name, to_string(shape),
                                 to_string(profile.shape())));
  }
  if (!all_finite(profile)) {
    throw InputError(fmt::format("the {} holds a value that is not finite", name));
  }
}

void check_hints(const RefinementHints& hints, const Query& query) {
  if (hints.rough) check_map(*hints.rough, query);
  check_profile(hints.pssm, "PSSM", {query.length, state_count - 1});
  check_profile(hints.secondary_structure, "secondary structure", {query.length, 3});
  check_profile(hints.accessibility, "accessibility", {query.length, 3});
}

ContactMap map_from_image(const Tensor& image, const Alignment& alignment) {
  ContactMap map =
      map_from_matrix(image.reshaped({alignment.length(), alignment.length()}), alignment.chains);
  map.complete = false;
  map.sequence = alignment.query;
  std::ranges::replace(map.sequence, '-', 'X');
  return map;
}

std::vector<Stage> stages_of(const Model& model, Prediction prediction) {
  if (prediction == Prediction::contacts) return stages_up_to(model, {main_graph, {"contacts"}});
  if (!model.network.outputs().contains("distances"))
    throw InputError("this model predicts no distances; the shipped one does");
  return stages_up_to(model, {main_graph, {"contacts", "distances"}});
}

RefineResult run(const Engine& engine, const std::vector<Stage>& stages, Evidence& evidence,
                 const RefinementHints& hints) {
  const Alignment& alignment = evidence.alignment();
  const int64_t length = alignment.length();
  const Model& model = engine.model();
  Job job(engine, stages, evidence, {hints.pssm, hints.secondary_structure, hints.accessibility});
  const QueryView view = job.view();
  RefineResult result{.rough = hints.rough ? *hints.rough
                                           : default_rough_map(model.graph(predictor_of(model)),
                                                               view, alignment.chains),
                      .secondary_structure = view.profiles.secondary_structure};
  NamedTensors inputs =
      view.prior != nullptr && !hints.rough
          ? predictor_inputs(model.network, view,
                             default_rough_map(model.network, view, alignment.chains))
          : predictor_inputs(model.network, view, result.rough);
  if (!hints.rough) result.rough = map_from_image(rank_scaled(result.rough), alignment);

  job.begin_networks();
  const NamedTensors outputs = engine.run(stages.back(), std::move(inputs));
  require_shape(outputs.at("contacts"), {1, length, length, 1});
  result.refined = map_from_image(outputs.at("contacts"), alignment);
  if (outputs.contains("distances"))
    result.distances = outputs.at("distances").reshaped({length, length, distance_bins});
  result.run = job.finish();
  return result;
}

}  // namespace

Refiner::Refiner(const ContextOptions& options)
    : Refiner(shipped_model(ModelKind::rcmpm), options) {}

Refiner::Refiner(const Model& model, const ContextOptions& options)
    : engines_(std::make_shared<Engines>(require_kind(model, ModelKind::rcmpm), options)) {}

RefineResult Refiner::refine(Evidence& evidence, const RefinementHints& hints,
                             Prediction prediction) const {
  check_hints(hints, query_of(evidence.alignment()));
  const std::vector<Stage> stages = stages_of(engines_->model(), prediction);
  RefineResult result;
  engines_->run(engines_->core_seconds(stages, evidence, 1),
                [&](const Engine& engine) { result = run(engine, stages, evidence, hints); });
  return result;
}

RefineResult Refiner::refine(const Alignment& alignment, const RefinementHints& hints) const {
  Evidence evidence(alignment);
  return refine(evidence, hints);
}

RefineResult Refiner::refine(const Target& target) const {
  Evidence evidence(target.alignment, target.language_model);
  return refine(evidence, hints_of(target));
}

RefineResult Refiner::refine(const std::filesystem::path& msa,
                             const std::filesystem::path& rough) const {
  TargetFiles files{msa};
  if (!rough.empty()) files.contacts = {rough};
  return refine(read_target(files, {}, context().observer()));
}

bool Refiner::predicts_distances() const {
  return engines_->model().network.outputs().contains("distances");
}

const Context& Refiner::context() const {
  return engines_->home().context();
}

std::string Refiner::fingerprint() const {
  return fingerprint_of(engines_->model());
}

RefinementHints hints_of(const Target& target) {
  if (target.maps.size() > 1) throw InputError("only one map can be refined at a time");
  RefinementHints hints{std::nullopt, target.pssm, target.ss, target.acc};
  if (!target.maps.empty()) hints.rough = target.maps.front();
  return hints;
}

void write_refined_map(const RefineResult& result, const std::filesystem::path& path,
                       MapOutput output) {
  output.remarks = {fmt::format("RCMPM, contactnet {}", version()), result.run.evidence()};
  if (const std::string caution = result.run.caution(); !caution.empty())
    output.remarks.push_back(caution);
  write_map(result.refined, path, output);
}

}  // namespace contactnet
