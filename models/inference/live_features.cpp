#include <contactnet/models/inference/live_features.hpp>

#include <utility>

#include <contactnet/models/inputs/precision_inputs.hpp>

namespace contactnet {
namespace {

std::string key_of(FeatureSet set, const LanguageReading& language) {
  return std::to_string(static_cast<int>(set)) + (set == FeatureSet::language ? language.key : "");
}

}  // namespace

LiveFeatures::LiveFeatures(const Context& context, Evidence& evidence, LanguageReading language)
    : context_(context),
      evidence_(evidence),
      language_(std::move(language)),
      sets_(context, evidence.alignment()) {}

bool LiveFeatures::is_kept(const Evidence& evidence, FeatureSet set,
                           const LanguageReading& language) {
  return evidence.kept_.contains(key_of(set, language));
}

const NamedTensors& LiveFeatures::features(FeatureSet set) {
  const std::string key = key_of(set, language_);
  const auto kept = evidence_.kept_.find(key);
  return kept != evidence_.kept_.end() ? kept->second
                                       : evidence_.kept_.emplace(key, compute(set)).first->second;
}

NamedTensors LiveFeatures::compute(FeatureSet set) {
  if (set == FeatureSet::precision) {
    precision_ = sets_.precision();
    return precision_features(context_, precision_);
  }
  if (set != FeatureSet::language) return sets_.compute(set);
  if (language_.model == nullptr) return {};
  return language_features(*language_.model, language_.projection, evidence_.alignment());
}

Tensor LiveFeatures::precision(const Residues& /*residues*/, DiagonalBlocks diagonal) {
  Tensor matrix = precision_ ? std::exchange(precision_, {}) : sets_.precision();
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
