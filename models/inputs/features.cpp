#include <contactnet/models/inputs/features.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/models/inputs/covariation_inputs.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>

namespace contactnet {
namespace {

Tensor profile_input(const Alignment& alignment, AlignmentFeatures& features) {
  const std::span<const float> weights = features.weights();
  const auto total = static_cast<float>(std::accumulate(weights.begin(), weights.end(), 0.0));
  Tensor profile = column_input(alignment, features.pssm(), weights);
  float* gaps = profile.data() + column_channels - 2;
  for (int64_t i = 0; i < alignment.length(); ++i) {
    gaps[i * column_channels] = 0;
    gaps[i * column_channels + 1] = depth_input(total);
  }
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const std::span<const uint8_t> states = alignment.row(row);
    for (int64_t i = 0; i < alignment.length(); ++i) {
      if (states[i] == 0) gaps[i * column_channels] += 3 * weights[row] / total;
    }
  }
  return profile;
}

NamedTensors covariation_features(const Alignment& alignment, AlignmentFeatures& features) {
  if (alignment.depth() == 1) return {};
  const Covariation covariation = features.covariation();
  const auto [scores, summary] = summarise_covariation(covariation, alignment.chains);
  // This brings chance covariation to a spread of about a third.
  for (float& value : covariation.components.values()) value *= 120;
  return {{"scores", scores}, {"summary", summary}, {"components", covariation.components}};
}

}  // namespace

Tensor FeatureSource::feature(FeatureSet set, std::string_view name) {
  const NamedTensors& tensors = features(set);
  const auto found = tensors.find(name);
  return found == tensors.end() ? Tensor() : found->second;
}

NamedTensors alignment_features(FeatureSet set, const Alignment& alignment,
                                AlignmentFeatures& features) {
  switch (set) {
    case FeatureSet::columns: {
      const Tensor pssm = features.pssm();
      return {{"pssm", pssm},
              {"columns", column_input(alignment, pssm, features.residue_weights())},
              {"neff", Tensor::filled({1}, static_cast<float>(features.neff()))}};
    }
    case FeatureSet::profile:
      return {{"profile", profile_input(alignment, features)}};
    case FeatureSet::statistics:
      return {{"plmdca", features.couplings(CouplingMethod::plmdca)},
              {"mi", features.couplings(CouplingMethod::mi)},
              {"mi_apc", features.couplings(CouplingMethod::mi_apc)},
              {"potential", features.potential()}};
    case FeatureSet::mean_field:
      return {{"mfdca", features.couplings(CouplingMethod::mfdca)}};
    case FeatureSet::covariation:
      return covariation_features(alignment, features);
    case FeatureSet::precision:
    case FeatureSet::language:
      break;
  }
  throw Error("that set of features has a function of its own");
}

NamedTensors precision_features(const Context& context, const Tensor& precision) {
  return {{"norms", precision_norms(context, precision)},
          {"diagonal", precision_diagonal(context, precision)}};
}

NamedTensors language_features(const LanguageModel& model, const Tensor& projection,
                               const Alignment& alignment) {
  const LanguageFeatures found = model.run(joined_chains(query_of(alignment)), projection);
  if (!projection) return {{"contacts", found.contacts}};
  const int64_t length = alignment.length();
  const Tensor pairs = Tensor::zeros({1, length, length, language_columns + 1});
  const float* projected = found.pairs.data();
  float* next = pairs.data();
  for (const float chance : found.contacts.values()) {
    // Attention has long tails.
    next = std::transform(projected, projected + language_columns, next, compressed);
    projected += language_columns;
    *next++ = std::min(bounded_logit(chance), 6.0F) / 2 + 2;
  }
  for (float& value : found.embeddings.values()) value = compressed(3 * value);
  return {{"contacts", found.contacts},
          {"pairs", pairs},
          {"embeddings", found.embeddings.reshaped({1, 1, length, model.width()})}};
}

int64_t peak_bytes(FeatureSet set, const Alignment& alignment, Device device) {
  const auto bytes = [&](Feature feature) { return peak_bytes(feature, alignment, device); };
  switch (set) {
    case FeatureSet::columns:
    case FeatureSet::profile:
      return bytes(Feature::weights);
    case FeatureSet::statistics:
      return std::max(bytes(Feature::plmdca), bytes(Feature::pair_statistics));
    case FeatureSet::mean_field:
      return bytes(Feature::mfdca);
    case FeatureSet::precision:
      return bytes(Feature::precision);
    case FeatureSet::covariation:
      return alignment.depth() == 1 ? 0 : bytes(Feature::covariation);
    case FeatureSet::language:
      break;
  }
  return 0;
}

}  // namespace contactnet
