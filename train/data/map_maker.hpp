#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <contactnet/core/random.hpp>
#include <contactnet/train/data/feature_cache.hpp>

namespace contactnet {

/// How often each kind of map is made. The shares need not add up to 1.
struct MapShares {
  /// The alignment's plmDCA map as it is.
  float plmdca = 0;
  /// Any coupling method, blurred by noise as a shallower alignment would.
  float couplings = 0;
  /// One of the manifest's maps of the chain; plmDCA if it has none.
  float given = 0;
  /// A refiner's map, some improved with part of the truth; a simulated one if there is no refiner.
  float refined = 0;
  /// What a refiner makes of a hint of the truth, so often a better map than the alignment allows.
  float informed = 0;
  /// The true map with a neural predictor's kinds of error.
  float simulated = 0;
  /// Another protein's true map.
  float decoy = 0;
  /// For the extended designs: the true structure, or one that is misfolded.
  float structure = 0;
};

/// A chain of another cluster, unless a few tries find none.
const Chain& pick_decoy(const Chain& chain, const std::vector<Chain>& others, Random& random);

/// Makes candidate maps for rrQNet and rough maps for RCMPM, across the range that users bring.
class MapMaker {
 public:
  /// `refiners` are RCMPM model files. The cache must outlive this.
  MapMaker(const FeatureCache& cache, const MapShares& shares,
           const std::vector<std::filesystem::path>& refiners);

  /// What make() reads from the cache.
  std::vector<CachedFeature> features() const;

  const std::vector<CachedFeature>& refinements() const { return refinements_; }

  /// A map of `chain`, with scores on any scale. `others` is its list, which supplies decoys.
  /// Thread-safe.
  ContactMap make(const Chain& chain, const std::vector<Chain>& others, Random& random) const;

 private:
  Tensor coupling_scores(const Chain& chain, const std::string& method) const;
  Tensor noisy_couplings(const Chain& chain, Random& random) const;
  Tensor refined_scores(const Chain& chain, const Chain& decoy, Random& random) const;
  Tensor informed_scores(const Chain& chain, const Chain& whole, Random& random) const;
  Tensor simulated_scores(const Chain& chain, const Chain& decoy, Random& random) const;

  const FeatureCache& cache_;
  MapShares shares_;
  std::vector<CachedFeature> refinements_;
  std::vector<CachedFeature> informed_refinements_;
};

}  // namespace contactnet
