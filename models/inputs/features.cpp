#include <contactnet/models/inputs/features.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

#include <contactnet/data/features/chance_hits.hpp>
#include <contactnet/models/inputs/covariation_inputs.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>

namespace contactnet {
namespace {

Tensor neff_of(AlignmentFeatures& features) {
  return Tensor::filled({1}, static_cast<float>(features.neff()));
}

Tensor profile_input(const Alignment& alignment, const Tensor& pssm,
                     std::span<const float> weights) {
  const auto total = static_cast<float>(std::accumulate(weights.begin(), weights.end(), 0.0));
  Tensor profile = column_input(alignment, pssm, weights);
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

std::pair<const Alignment&, AlignmentFeatures&> AlignmentSets::homologues() {
  if (!std::exchange(is_sifted_, true)) sifted_ = without_chance_hits(alignment_);
  if (!sifted_) return {alignment_, whole_};
  if (!of_sifted_) of_sifted_.emplace(context_, *sifted_);
  return {*sifted_, *of_sifted_};
}

NamedTensors AlignmentSets::columns() {
  const auto [rows, features] = homologues();
  const Tensor pssm = features.pssm();
  NamedTensors set{{"pssm", pssm},
                   {"columns", column_input(rows, pssm, features.residue_weights())},
                   {"neff", neff_of(whole_)}};
  if (rows.depth() < alignment_.depth()) {
    const std::array rest{static_cast<float>(rows.depth()), static_cast<float>(features.neff())};
    set["rest"] = Tensor::from({2}, rest);
  }
  return set;
}

NamedTensors AlignmentSets::compute(FeatureSet set) {
  switch (set) {
    case FeatureSet::columns:
      return columns();
    case FeatureSet::profile: {
      const Tensor pssm = whole_.pssm();
      return {{"pssm", pssm},
              {"profile", profile_input(alignment_, pssm, whole_.weights())},
              {"neff", neff_of(whole_)}};
    }
    case FeatureSet::statistics:
      return {{"plmdca", whole_.couplings(CouplingMethod::plmdca)},
              {"mi", whole_.couplings(CouplingMethod::mi)},
              {"mi_apc", whole_.couplings(CouplingMethod::mi_apc)},
              {"potential", whole_.potential()}};
    case FeatureSet::mean_field:
      return {{"mfdca", whole_.couplings(CouplingMethod::mfdca)}};
    case FeatureSet::covariation:
      return std::apply(covariation_features, homologues());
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
