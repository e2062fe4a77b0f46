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

struct Request {
  const RefinementHints& hints;
  bool distances = false;
  /// Whether the evidence is to keep the prediction as its prior.
  bool prior = false;
};

Stage stage_for(const Model& model, const Request& request) {
  if (!request.distances && !request.prior) return {main_graph, {"contacts"}};
  if (!model.network.outputs().contains("distances"))
    throw InputError("this model predicts no distances; the shipped one does");
  return prior_stage(model);
}

RefineResult run(const Engine& engine, const Stage& stage, Evidence& evidence,
                 const Request& request) {
  const RefinementHints& hints = request.hints;
  const Alignment& alignment = evidence.alignment();
  const int64_t length = alignment.length();
  const Model& model = engine.model();
  Job job(engine, {stage}, evidence);
  const QueryView view{
      .source = job.features(),
      .profiles = complete_profiles(engine, job.features(),
                                    {hints.pssm, hints.secondary_structure, hints.accessibility})};
  RefineResult result{.rough = hints.rough
                                   ? *hints.rough
                                   : default_rough_map(model.network, view, alignment.chains),
                      .secondary_structure = view.profiles.secondary_structure};
  NamedTensors inputs = predictor_inputs(model.network, view, result.rough);
  if (!hints.rough) result.rough = map_from_image(rank_scaled(result.rough), alignment);

  job.begin_networks();
  const NamedTensors outputs = engine.run(stage, std::move(inputs));
  require_shape(outputs.at("contacts"), {1, length, length, 1});
  result.refined = map_from_image(outputs.at("contacts"), alignment);
  if (request.distances)
    result.distances = outputs.at("distances").reshaped({length, length, distance_bins});
  if (request.prior) {
    // A prior overwrites its distances.
    const Tensor& own = outputs.at("distances");
    job.prior() = std::make_shared<Prior>(
        outputs.at("contacts"), request.distances ? Tensor::from(own.shape(), own.values()) : own);
  }
  result.run = job.finish();
  return result;
}

RefineResult run(const Engines& engines, Evidence& evidence, const Request& request) {
  check_hints(request.hints, query_of(evidence.alignment()));
  const Stage stage = stage_for(engines.model(), request);
  RefineResult result;
  engines.run(engines.core_seconds({stage}, evidence, 1),
              [&](const Engine& engine) { result = run(engine, stage, evidence, request); });
  return result;
}

}  // namespace

Refiner::Refiner(const ContextOptions& options)
    : Refiner(shipped_model(ModelKind::rcmpm), options) {}

Refiner::Refiner(const Model& model, const ContextOptions& options)
    : engines_(std::make_shared<Engines>(require_kind(model, ModelKind::rcmpm), options)) {}

RefineResult Refiner::refine(Evidence& evidence, const RefinementHints& hints,
                             Prediction prediction) const {
  const bool hinted = hints.rough || hints.pssm || hints.secondary_structure || hints.accessibility;
  return run(*engines_, evidence,
             {hints, prediction == Prediction::distances_too, !hinted && predicts_distances()});
}

RefineResult Refiner::refine(const Alignment& alignment, const RefinementHints& hints) const {
  Evidence evidence(alignment);
  return run(*engines_, evidence, {hints});
}

RefineResult Refiner::refine(const Target& target, Prediction prediction) const {
  Evidence evidence(target.alignment, target.language_model);
  return run(*engines_, evidence, {hints_of(target), prediction == Prediction::distances_too});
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
