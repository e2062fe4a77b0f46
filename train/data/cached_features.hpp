#pragma once

#include <map>

#include <contactnet/models/inputs/features.hpp>
#include <contactnet/train/data/feature_cache.hpp>

namespace contactnet {

/// Any set but `language`.
CachedFeature cached(FeatureSet set);

/// The set `language`, with this projection.
CachedFeature cached_language(const LanguageModel& model, const Tensor& projection);

/// A chain's features from a cache. The arguments must outlive it.
class CachedFeatures final : public FeatureSource {
 public:
  CachedFeatures(const FeatureCache& cache, const Chain& chain)
      : cache_(cache), chain_(chain), chains_(chain.native.chains) {}

  /// Adds the set `language`, from the entry of a chain that has the same sequence.
  void use_language(const CachedFeature& feature, const Chain& chain);
  /// Shows the chain as if it were cut in two.
  void divide(const ChainLayout& chains) { chains_ = chains; }
  /// Shows a lone sequence as if its residues were in this order.
  void shuffle(const Residues& order);

  int64_t length() const override { return chain_.length; }
  const ChainLayout& chains() const override { return chains_; }
  /// Float16, on the host.
  Tensor precision(const Residues& residues, DiagonalBlocks diagonal) override;

 private:
  const NamedTensors& features(FeatureSet set) override;

  const FeatureCache& cache_;
  const Chain& chain_;
  ChainLayout chains_;
  const CachedFeature* language_ = nullptr;
  const Chain* language_chain_ = nullptr;
  std::map<FeatureSet, NamedTensors> read_;
};

}  // namespace contactnet
