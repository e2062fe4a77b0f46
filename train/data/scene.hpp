#pragma once

#include <optional>
#include <vector>

#include <contactnet/models/inference/prediction.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/sampler.hpp>

namespace contactnet {

/// What the scenes of a run are made with. It must outlive them.
struct Scenery {
  const FeatureCache& cache;
  /// On the CPU, with one thread: examples are made beside the training.
  const Context& host;
  const Graph& properties;
  /// Absent if the run uses no language model.
  std::optional<CachedFeature> language;
  /// An extended RCMPM that makes maps, if there is one.
  const Engine* teacher = nullptr;
};

/// Which of a chain's evidence a scene has.
struct Lighting {
  /// The language model's features, if the chain has them.
  bool language = false;
  /// For a thinned copy, the whole alignment.
  bool whole_alignment = false;
  /// Two joined stretches pass for two chains.
  bool as_complex = false;
  /// A lone sequence is shuffled, and so stands for one that does not fold.
  bool shuffled = false;
};

/// A crop of a chain with some of its evidence. From here on the crop stands for the whole query.
class Scene {
 public:
  Scene(const Scenery& scenery, const std::vector<Chain>& chains, Crop crop,
        const Lighting& lighting);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  /// The same crop with other evidence.
  Scene relit(const Lighting& lighting) const { return {scenery_, chains_, crop_, lighting}; }

  const Chain& chain() const { return chains_[crop_.chain]; }
  const std::vector<Chain>& others() const { return chains_; }
  const ChainLayout& layout() const { return crop_.chains; }
  const Engine* teacher() const { return scenery_.teacher; }
  const NativeContacts& truth() const { return truth_; }
  QueryView& view() { return view_; }

  /// The crop's part of a feature that is [L, L]; absent if the feature is.
  Tensor matrix(FeatureSet set, std::string_view name);
  /// The crop's part of a map of the whole chain.
  ContactMap crop_of(const ContactMap& map) const;
  /// The teacher's, computed once. The view then holds it too.
  const Prior& prior();
  /// [L, L] probabilities: the teacher's refinement of a map, and its own prediction, made once.
  Tensor refine(const ContactMap& rough);
  const Tensor& prediction();

 private:
  const Scenery& scenery_;
  const std::vector<Chain>& chains_;
  Crop crop_;
  CachedFeatures source_;
  QueryView view_;
  NativeContacts truth_;
  std::optional<Prior> prior_;
  Tensor prediction_;
};

Crop whole_crop(const std::vector<Chain>& chains, int64_t index);

}  // namespace contactnet
