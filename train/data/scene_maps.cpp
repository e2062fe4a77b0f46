#include <contactnet/train/data/scene_maps.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <contactnet/models/inputs/pair_inputs.hpp>
#include <contactnet/train/data/donors.hpp>
#include <contactnet/train/data/misfolding.hpp>
#include <contactnet/train/data/simulated_maps.hpp>

namespace contactnet {
namespace {

constexpr Lighting all_evidence{.language = true, .whole_alignment = true};

Tensor copy_of(const Tensor& tensor) {
  return Tensor::from(tensor.shape(), tensor.values());
}

NativeContacts donor_for(const Scene& scene, Random& random) {
  return any_fold(scene.truth().length, scene.chain(), scene.others(), random);
}

/// Standard scores from the whole alignment; zero without one.
Tensor coupling_scores(Scene& scene, Random& random) {
  const int64_t length = scene.truth().length;
  if (!scene.chain().has_alignment()) return Tensor::zeros({length, length});
  Scene deep = scene.relit({.whole_alignment = true});
  // There is no covariation if every other row is a chance hit.
  const Tensor scores =
      random.chance(0.5F) ? Tensor() : deep.matrix(FeatureSet::covariation, "scores");
  return standardised(scores ? scores : deep.matrix(FeatureSet::mean_field, "mfdca"));
}

ContactMap coupling_map(Scene& scene, Random& random) {
  const Tensor scores = coupling_scores(scene, random);
  add_smooth_noise(scores, 1, std::pow(random.uniform(0.3F, 1.1F), 2.0F), random);
  // Some methods saw a deeper alignment, or drew more from this one.
  const bool deeper = !scene.chain().has_alignment() || random.chance(0.2F);
  add_true_contacts(scores, scene.truth(), random.uniform(0, deeper ? 4 : 0.6F), random);
  const float top = std::max(std::ranges::max(scores.values()), 1.0F) * random.uniform(0.6F, 2.5F);
  const float floor = random.uniform(0, 0.3F);
  const float power = random.uniform(1, 2);
  for (float& score : scores.values())
    score = std::pow(std::max(floor + (1 - floor) * score / top, 0.0F), power);
  return map_from_matrix(scores, scene.layout());
}

/// Programs' probabilities are not all calibrated.
ContactMap map_of_logits(const Scene& scene, Tensor logits, Random& random) {
  const float sharpness = std::exp(0.25F * random.normal());
  const float boldness = random.chance(0.25F) ? random.uniform(0, 3) : 0.5F * random.normal();
  for (float& value : logits.values())
    value = activate(Activation::sigmoid, sharpness * value + boldness);
  return map_from_matrix(logits, scene.layout());
}

ContactMap simulated_map(Scene& scene, Random& random) {
  const Tensor scores =
      simulate_prediction(scene.truth(), donor_for(scene, random), coupling_scores(scene, random),
                          random.uniform(), random);
  const float scale = random.uniform(2, 5);
  for (float& value : scores.values()) value = scale * value - 1;
  return map_of_logits(scene, scores, random);
}

/// A structure may come as the list of its contacts, scored by closeness or not at all.
ContactMap listed(ContactMap map, Random& random) {
  map.distances.clear();
  map.complete = map.contacts.empty() || random.chance(0.75F);
  for (Contact& pair : map.contacts) pair.score = map.complete ? 1 : pair.score;
  return map;
}

ContactMap flawed_map(Scene& scene, Flaw flaw, const NativeContacts& donor, Random& random) {
  const Prior* prior = scene.view().prior;
  const Tensor likely =
      prior != nullptr ? prior->contacts() : scene.matrix(FeatureSet::language, "contacts");
  ContactMap map = misfold(scene.truth(), donor, likely, flaw, random);
  return random.chance(0.85F) ? map : listed(std::move(map), random);
}

ContactMap structure_map(Scene& scene, Random& random) {
  if (random.chance(0.1F)) return listed(map_of(scene.truth()), random);
  using enum Flaw;
  const Flaw flaw = random.pick<Flaw>({none, none, none, none, none, moved, moved, moved, moved,
                                       unfolded, refolded, refolded, refolded, threaded, threaded});
  return flawed_map(scene, flaw, donor_for(scene, random), random);
}

/// A wrong fold. Predictors' wrong folds are well built, and have the right helices and strands.
ContactMap decoy_map(Scene& scene, Random& random) {
  const NativeContacts donor = random.chance(0.8F)
                                   ? lookalike(scene.truth(), scene.chain(), scene.others(), random)
                                   : donor_for(scene, random);
  return flawed_map(scene, random.chance(0.7F) ? Flaw::foreign : Flaw::refolded, donor, random);
}

/// The map of a predictor that knows what the scene does.
ContactMap refined_map(Scene& scene, Random& random) {
  const Tensor contacts = scene.prediction();
  if (random.chance(0.5F)) return map_from_matrix(contacts, scene.layout());
  const Tensor logits = as_logits(copy_of(contacts));
  add_smooth_noise(logits, random.integer(6, 24), random.uniform(0, 1.2F), random);
  add_smooth_noise(logits, random.integer(1, 4), random.uniform(0, 0.6F), random);
  return map_of_logits(scene, logits, random);
}

/// The map of one that knows more, or else other things.
ContactMap informed_map(Scene& scene, Random& random) {
  Scene other = scene.relit(random.chance(0.8F) ? all_evidence : Lighting{});
  const Tensor logits =
      random.chance(0.5F)
          ? as_logits(copy_of(other.prior().contacts()))
          : as_logits(other.refine(random.chance(0.7F) ? coupling_map(other, random)
                                                       : simulated_map(other, random)));
  if (random.chance(0.4F)) add_true_patches(logits, scene.truth(), random.uniform(0, 2), random);
  add_smooth_noise(logits, random.integer(8, 32), random.uniform(0, 0.6F), random);
  add_smooth_noise(logits, random.integer(1, 4), random.uniform(0, 0.3F), random);
  return map_of_logits(scene, logits, random);
}

ContactMap given_map(Scene& scene, Random& random) {
  if (!scene.chain().maps.empty()) return scene.crop_of(random.pick(scene.chain().maps));
  const Tensor contacts = scene.relit(all_evidence).matrix(FeatureSet::language, "contacts");
  return contacts ? map_from_matrix(contacts, scene.layout()) : simulated_map(scene, random);
}

/// Users bring lists that were cut short, stripped of their scores, or put on another scale.
ContactMap handled(ContactMap map, Random& random) {
  if (map.complete) return map;
  if (random.chance(0.2F)) {
    const float lists = std::exp(random.uniform(-2, 1.4F));
    map.contacts = top_contacts(map, std::lround(lists * static_cast<float>(map.length)));
    map.complete = random.chance(0.25F);
  }
  const float scale = random.chance(0.12F) ? 100 : 1;
  for (Contact& pair : map.contacts) pair.score = map.complete ? 1 : scale * pair.score;
  return map;
}

}  // namespace

std::pair<ContactMap, NativeContacts> mistaken_model(Scene& scene, float severity, Random& random) {
  const NativeContacts donor = donor_for(scene, random);
  const Tensor& likely = scene.prior().contacts();
  const Flaw flaw = random.chance(0.6F * severity) ? Flaw::refolded : Flaw::moved;
  NativeContacts truth =
      native_of(misfold(scene.truth(), donor, likely, flaw, random), scene.truth());
  return {misfold(scene.truth(), donor, likely, Flaw::none, random), std::move(truth)};
}

ContactMap make_map(Scene& scene, const MapShares& shares, Random& random, const Graph& predictor) {
  // Real programs' maps are few, so the chains that have some show them more often.
  const float given = shares.given * (scene.chain().maps.empty() ? 1 : 12);
  float draw =
      random.uniform(0, shares.plmdca + shares.couplings + given + shares.refined +
                            shares.informed + shares.simulated + shares.decoy + shares.structure);
  const auto drawn = [&](float share) { return (draw -= share) < 0; };
  if (drawn(shares.structure)) return structure_map(scene, random);
  if (drawn(shares.decoy)) return decoy_map(scene, random);
  if (drawn(shares.couplings)) return handled(coupling_map(scene, random), random);
  if (drawn(given)) return handled(given_map(scene, random), random);
  if (drawn(shares.plmdca)) return default_rough_map(predictor, scene.view(), scene.layout());
  if (scene.teacher() != nullptr && drawn(shares.refined))
    return handled(refined_map(scene, random), random);
  if (scene.teacher() != nullptr && drawn(shares.informed))
    return handled(informed_map(scene, random), random);
  return handled(simulated_map(scene, random), random);
}

}  // namespace contactnet
