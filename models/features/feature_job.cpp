#include <contactnet/models/features/feature_job.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include <contactnet/data/features/core_seconds.hpp>
#include <contactnet/models/inference/live_features.hpp>
#include <contactnet/models/inference/prediction.hpp>

namespace contactnet {

const std::map<std::string, std::optional<CouplingMethod>>& coupling_methods() {
  static const std::map<std::string, std::optional<CouplingMethod>> methods{
      {"plmdca", CouplingMethod::plmdca},       {"mfdca", CouplingMethod::mfdca},
      {"precision", CouplingMethod::precision}, {"mi", CouplingMethod::mi},
      {"mi-apc", CouplingMethod::mi_apc},       {"esm2", std::nullopt}};
  return methods;
}

void DescribedMap::write(const std::filesystem::path& path, MapOutput output) const {
  output.remarks = remarks;
  write_map(map, path, output);
}

FeatureJob::FeatureJob(const Context& context, const Alignment& alignment)
    : context_(context), alignment_(alignment), features_(context, alignment) {}

Tensor FeatureJob::weights() {
  require_room(Feature::weights);
  const std::span<const float> weights = features_.weights();
  summed_weights_ = std::accumulate(weights.begin(), weights.end(), 0.0);
  return Tensor::from({std::ssize(weights)}, weights);
}

Tensor FeatureJob::precision() {
  const int64_t order = alignment_.length() * state_count;
  require_room(Feature::precision, 2 * order * order * size_of(DType::float32));
  return precision_to_file_layout(context_, features_.precision());
}

DescribedMap FeatureJob::couplings(CouplingMethod method) {
  require_room(feature_behind(method));
  const auto named = std::ranges::find_if(coupling_methods(),
                                          [&](const auto& row) { return row.second == method; });
  return described(features_.couplings(method), named->first + " couplings");
}

DescribedMap FeatureJob::potential() {
  require_room(Feature::pair_statistics);
  return described(features_.potential(), "contact energies");
}

DescribedMap FeatureJob::language_contacts(const std::string& name,
                                           const LanguageModelOptions& options) const {
  const LanguageModel model(context_, name, options);
  return {map_of(model.run(joined_chains(query_of(alignment_))).contacts),
          {"Scores are probabilities from ESM-2's contact head"}};
}

ResidueProperties FeatureJob::properties(const std::filesystem::path& model) const {
  const Model loaded = model.empty() ? shipped_model(ModelKind::rcmpm) : load_model(model);
  if (!loaded.parts.contains(property_part)) {
    throw InputError(model.string(), "this model holds no property network");
  }
  Evidence evidence(alignment_);
  LiveFeatures features(context_, evidence);
  const Profiles profiles = complete_profiles(context_, loaded.graph(property_part), features);
  return {profiles.secondary_structure, profiles.accessibility};
}

double FeatureJob::neff() {
  return summed_weights_ ? *summed_weights_ : features_.neff();
}

void FeatureJob::warn_if_shallow() {
  const std::string warning = shallowness_warning(alignment_.depth(), neff());
  if (!warning.empty()) context_.observer().warn(warning);
}

void FeatureJob::require_room(Feature feature, int64_t least_bytes) const {
  require_memory(context_, alignment_.length(),
                 std::max(peak_bytes(feature, alignment_, context_.device()), least_bytes));
}

ContactMap FeatureJob::map_of(const Tensor& matrix) const {
  ContactMap map = map_from_matrix(matrix, alignment_.chains);
  map.sequence = alignment_.query;
  return map;
}

DescribedMap FeatureJob::described(const Tensor& matrix, const std::string& meaning) {
  return {map_of(matrix),
          {fmt::format("Scores are {}, not probabilities", meaning),
           fmt::format("Depth {}, Neff {:.1f}", alignment_.depth(), features_.neff())}};
}

void run_feature_job(const DeviceChoice& choice, const Alignment& alignment,
                     std::optional<Feature> costliest,
                     const std::function<void(FeatureJob&)>& work) {
  const double seconds =
      costliest ? core_seconds(*costliest, alignment) : language_core_seconds(alignment.length());
  choice.run(seconds, [&](const Context& context) {
    FeatureJob job(context, alignment);
    work(job);
  });
}

}  // namespace contactnet
