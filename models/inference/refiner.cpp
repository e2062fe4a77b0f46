#include <contactnet/models/inference/refiner.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <contactnet/core/version.hpp>
#include <contactnet/layers/checks.hpp>
#include <contactnet/models/inference/engine.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>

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

int64_t feature_bytes(const Graph& network, const Alignment& alignment, Device device) {
  const auto bytes = [&](Feature feature) { return peak_bytes(feature, alignment, device); };
  return std::max({reads_precision(network) ? bytes(Feature::precision) : 0, bytes(Feature::plmdca),
                   bytes(Feature::pair_statistics)});
}

ContactMap map_from_image(const Tensor& image, const Alignment& alignment) {
  ContactMap map = map_from_matrix(image.reshaped({alignment.length(), alignment.length()}));
  map.sequence = alignment.query;
  std::ranges::replace(map.sequence, '-', 'X');
  return map;
}

}  // namespace

Refiner::Refiner(const ContextOptions& options)
    : Refiner(shipped_model(ModelKind::rcmpm), options) {}

Refiner::Refiner(const Model& model, const ContextOptions& options)
    : engine_(std::make_shared<Engine>(model, ModelKind::rcmpm, options)) {}

RefineResult Refiner::refine(const Alignment& alignment, const RefinementHints& hints) const {
  AlignmentFeatures features(context(), alignment);
  check_hints(hints, query_of(alignment));
  const Model& model = engine_->model();
  Job job(*engine_, alignment.length(),
          feature_bytes(model.network, alignment, context().device()));
  job.set_evidence(alignment.depth(), features.neff());
  NamedTensors inputs = rcmpm_inputs(context(), model, alignment, features, hints);

  RefineResult result;
  if (hints.rough) {
    result.rough = *hints.rough;
  } else {
    result.rough = map_from_image(inputs.at("rough"), alignment);
    std::erase_if(result.rough.contacts, [](const Contact& pair) { return pair.score == 0; });
  }
  result.run = job.run(
      std::move(inputs), 1, [](size_t) { return NamedTensors(); },
      [&](size_t, const NamedTensors& outputs) {
        result.refined = map_from_image(outputs.at("contacts"), alignment);
      });
  return result;
}

RefineResult Refiner::refine(const Target& target) const {
  if (target.maps.size() > 1) throw InputError("only one map can be refined at a time");
  RefinementHints hints{std::nullopt, target.pssm, target.ss, target.acc};
  if (!target.maps.empty()) hints.rough = target.maps.front();
  return refine(target.alignment, hints);
}

RefineResult Refiner::refine(const std::filesystem::path& msa,
                             const std::filesystem::path& rough) const {
  TargetFiles files{msa};
  if (!rough.empty()) files.contacts = {rough};
  return refine(read_target(files, {}, context().observer()));
}

const Context& Refiner::context() const {
  return engine_->context();
}

std::string Refiner::fingerprint() const {
  return engine_->fingerprint();
}

void write_refined_map(const RefineResult& result, const std::filesystem::path& path) {
  std::vector<std::string> remarks{fmt::format("RCMPM, contactnet {}", version()),
                                   result.run.evidence()};
  if (const std::string caution = result.run.caution(); !caution.empty()) {
    remarks.push_back(caution);
  }
  write_contact_map(result.refined, path, remarks);
}

}  // namespace contactnet
