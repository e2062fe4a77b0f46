#include <contactnet/train/data/map_maker.hpp>

#include <algorithm>
#include <cmath>

#include <contactnet/models/inputs/pair_inputs.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/refined_maps.hpp>
#include <contactnet/train/data/simulated_maps.hpp>

namespace contactnet {

const Chain& pick_decoy(const Chain& chain, const std::vector<Chain>& others, Random& random) {
  const Chain* decoy = &random.pick(others);
  for (int tries = 0; tries < 8 && decoy->files.cluster == chain.files.cluster; ++tries)
    decoy = &random.pick(others);
  return *decoy;
}

MapMaker::MapMaker(const FeatureCache& cache, const MapShares& shares,
                   const std::vector<std::filesystem::path>& refiners)
    : cache_(cache), shares_(shares) {
  for (const std::filesystem::path& file : refiners) {
    refinements_.push_back(cached_refinement(cache, file));
    if (shares.informed > 0)
      informed_refinements_.push_back(cached_informed_refinements(cache, file));
  }
}

std::vector<CachedFeature> MapMaker::features() const {
  std::vector<CachedFeature> all = {cached(FeatureSet::statistics), cached(FeatureSet::mean_field)};
  all.insert(all.end(), refinements_.begin(), refinements_.end());
  all.insert(all.end(), informed_refinements_.begin(), informed_refinements_.end());
  return all;
}

ContactMap MapMaker::make(const Chain& chain, const std::vector<Chain>& others,
                          Random& random) const {
  const Chain& decoy = pick_decoy(chain, others, random);
  float draw =
      random.uniform(0, shares_.plmdca + shares_.couplings + shares_.given + shares_.refined +
                            shares_.informed + shares_.simulated + shares_.decoy);
  const auto drawn = [&](float share) { return (draw -= share) < 0; };
  if (drawn(shares_.couplings)) return map_from_matrix(noisy_couplings(chain, random));
  // Other predictors often had a deeper alignment than the user has.
  const Chain& whole = chain.original ? others.at(*chain.original) : chain;
  if (drawn(shares_.refined)) return map_from_matrix(refined_scores(whole, decoy, random));
  if (drawn(shares_.informed)) return map_from_matrix(informed_scores(chain, whole, random));
  if (drawn(shares_.simulated)) return map_from_matrix(simulated_scores(whole, decoy, random));
  if (drawn(shares_.decoy)) {
    const Tensor scores = decoy_scores(decoy.native, chain.length, random);
    add_smooth_noise(scores, 1, random.uniform(0.01F, 0.2F), random);
    return map_from_matrix(scores);
  }
  if (drawn(shares_.given) && !chain.maps.empty()) return random.pick(chain.maps);
  return map_from_matrix(cache_.tensor(chain, cached(FeatureSet::statistics), "plmdca"));
}

Tensor MapMaker::coupling_scores(const Chain& chain, const std::string& method) const {
  const FeatureSet set = method == "mfdca" ? FeatureSet::mean_field : FeatureSet::statistics;
  return standardised(cache_.tensor(chain, cached(set), method));
}

Tensor MapMaker::noisy_couplings(const Chain& chain, Random& random) const {
  const std::vector<std::string> methods = {"plmdca", "plmdca", "plmdca", "mfdca", "mfdca",
                                            "mfdca",  "mi_apc", "mi_apc", "mi"};
  Tensor scores = coupling_scores(chain, random.pick(methods));
  if (random.chance(0.3F))
    add_scaled(scores, random.uniform(0, 0.6F), coupling_scores(chain, random.pick(methods)));
  if (random.chance(0.6F))
    add_smooth_noise(scores, 1, std::pow(random.uniform(0.3F, 1.1F), 2.0F), random);
  // Some methods saw a deeper alignment, or drew more from this one.
  if (random.chance(0.25F)) add_true_contacts(scores, chain.native, random.uniform(0, 2), random);
  return scores;
}

Tensor MapMaker::simulated_scores(const Chain& chain, const Chain& decoy, Random& random) const {
  return simulate_prediction(chain.native, decoy.native, coupling_scores(chain, "plmdca"),
                             random.uniform(), random);
}

Tensor MapMaker::refined_scores(const Chain& chain, const Chain& decoy, Random& random) const {
  if (refinements_.empty()) return simulated_scores(chain, decoy, random);
  Tensor logits = as_logits(cache_.tensor(chain, random.pick(refinements_), "contacts"));
  if (random.chance(0.6F))
    add_scaled(logits, random.uniform(0, 2.5F), simulated_scores(chain, decoy, random));
  // Other predictors weigh the same evidence otherwise.
  add_scaled(logits, random.uniform(-0.1F, 0.3F), coupling_scores(chain, "mfdca"));
  add_smooth_noise(logits, random.integer(1, 6), random.uniform(0, 0.8F), random);
  return logits;
}

Tensor MapMaker::informed_scores(const Chain& chain, const Chain& whole, Random& random) const {
  const auto one_map = [&] {
    const Chain& source = random.chance(0.7F) ? whole : chain;
    const CachedFeature& maps = random.pick(informed_refinements_);
    return as_logits(cache_.tensor(source, maps, random.pick(informed_maps())));
  };
  Tensor logits = one_map();
  // Blends keep a network from learning the few stored maps by heart.
  if (random.chance(0.6F)) {
    const Tensor other = one_map();
    const float share = random.uniform(0, 0.5F);
    std::ranges::transform(logits.values(), other.values(), logits.data(),
                           [=](float a, float b) { return std::lerp(a, b, share); });
  }
  if (random.chance(0.5F)) add_true_patches(logits, chain.native, random.uniform(0, 2), random);
  add_smooth_noise(logits, random.integer(8, 32), random.uniform(0, 0.8F), random);
  add_smooth_noise(logits, random.integer(1, 4), random.uniform(0, 0.4F), random);
  return logits;
}

}  // namespace contactnet
