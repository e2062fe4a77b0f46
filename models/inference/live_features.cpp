#include <contactnet/models/inference/live_features.hpp>

#include <utility>

#include <contactnet/core/fingerprint.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>

namespace contactnet {

LiveFeatures::LiveFeatures(const Context& context, Evidence& evidence,
                           const LanguageModel* language, Tensor projection)
    : context_(context),
      evidence_(evidence),
      language_(language),
      projection_(std::move(projection)),
      alignment_features_(context, evidence.alignment()) {}

const NamedTensors& LiveFeatures::features(FeatureSet set) {
  std::string key = std::to_string(static_cast<int>(set));
  if (set == FeatureSet::language && language_ != nullptr)
    key += Fingerprint().add(projection_).text();
  const auto kept = evidence_.kept_.find(key);
  return kept != evidence_.kept_.end() ? kept->second
                                       : evidence_.kept_.emplace(key, compute(set)).first->second;
}

NamedTensors LiveFeatures::compute(FeatureSet set) {
  if (set == FeatureSet::precision) {
    precision_ = alignment_features_.precision();
    return precision_features(context_, precision_);
  }
  if (set != FeatureSet::language)
    return alignment_features(set, evidence_.alignment(), alignment_features_);
  if (language_ == nullptr) return {};
  return language_features(*language_, projection_, evidence_.alignment());
}

Tensor LiveFeatures::precision(const Residues& /*residues*/, DiagonalBlocks diagonal) {
  Tensor matrix = precision_ ? std::exchange(precision_, {}) : alignment_features_.precision();
  if (diagonal == DiagonalBlocks::cleared) clear_diagonal_blocks(context_, matrix);
  return matrix;
}

GivenPrecision::GivenPrecision(const Context& context, Tensor precision)
    : context_(context), length_(precision.dim(1)), precision_(std::move(precision)) {}

const NamedTensors& GivenPrecision::features(FeatureSet set) {
  if (set != FeatureSet::precision) throw Error("a precision matrix gives no other feature");
  if (summary_.empty()) summary_ = precision_features(context_, precision_);
  return summary_;
}

Tensor GivenPrecision::precision(const Residues& /*residues*/, DiagonalBlocks diagonal) {
  if (diagonal == DiagonalBlocks::kept) return std::exchange(precision_, {});
  Tensor matrix = context_.memory().clone(std::exchange(precision_, {}));
  clear_diagonal_blocks(context_, matrix);
  return matrix;
}

}  // namespace contactnet
