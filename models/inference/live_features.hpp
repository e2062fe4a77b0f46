#pragma once

#include <contactnet/models/inference/evidence.hpp>
#include <contactnet/models/inputs/features.hpp>

namespace contactnet {

/// A language model as some weights read it. Each part may be absent.
struct LanguageReading {
  /// The same for weights that read it alike.
  std::string key;
  /// Needed unless the evidence holds the features under that key.
  const LanguageModel* model = nullptr;
  Tensor projection;
};

/// Features computed when they are first asked for, and kept in the evidence.
class LiveFeatures final : public FeatureSource {
 public:
  LiveFeatures(const Context& context, Evidence& evidence, LanguageReading language = {});

  static bool is_kept(const Evidence& evidence, FeatureSet set, const LanguageReading& language);

  int64_t length() const override { return evidence_.alignment().length(); }
  const ChainLayout& chains() const override { return evidence_.alignment().chains; }
  /// For the whole query only, and on the device.
  Tensor precision(const Residues& residues, DiagonalBlocks diagonal) override;

 private:
  const NamedTensors& features(FeatureSet set) override;
  NamedTensors compute(FeatureSet set);

  const Context& context_;
  Evidence& evidence_;
  LanguageReading language_;
  AlignmentSets sets_;
  /// Held from the making of its summary until it is taken.
  Tensor precision_;
};

/// A precision matrix, [1, L, L, 441], in place of an alignment. It has no other features.
class GivenPrecision final : public FeatureSource {
 public:
  GivenPrecision(const Context& context, Tensor precision);

  int64_t length() const override { return length_; }
  const ChainLayout& chains() const override { return chains_; }
  /// For the whole query only, and once.
  Tensor precision(const Residues& residues, DiagonalBlocks diagonal) override;

 private:
  const NamedTensors& features(FeatureSet set) override;

  const Context& context_;
  int64_t length_;
  ChainLayout chains_;
  Tensor precision_;
  NamedTensors summary_;
};

}  // namespace contactnet
