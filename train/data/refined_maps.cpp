#include <contactnet/train/data/refined_maps.hpp>

#include <algorithm>
#include <string>

#include <contactnet/core/files.hpp>
#include <contactnet/core/fingerprint.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/inference/prediction.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/simulated_maps.hpp>

namespace contactnet {
namespace {

Model load_refiner(const std::filesystem::path& file) {
  Model model = load_model(file);
  if (model.kind != ModelKind::rcmpm) throw InputError(file.string(), "is not an RCMPM model");
  return model;
}

std::string fingerprint_of(const std::filesystem::path& file) {
  return Fingerprint().add(read_file(file)).text();
}

/// `order` is the whole chain, forwards or backwards. `scores`, the rough map, may be absent; they
/// and the result are forwards.
Tensor refine(const Context& context, const FeatureCache& cache, const Model& model,
              const Chain& chain, const Tensor& scores, const Residues& order) {
  CachedFeatures source(cache, chain);
  const QueryView view{source, order,
                       complete_profiles(context, model.graph(property_part), source)};
  const ContactMap rough = scores ? map_from_matrix(select_from_matrix(scores, order))
                                  : default_rough_map(model.network, view, {});
  const Tensor contacts = Plan(context, model.network, {"contacts"})
                              .run(predictor_inputs(model.network, view, rough))
                              .at("contacts");
  return select_residues(contacts, order).reshaped({chain.length, chain.length});
}

Tensor hinting_scores(const Chain& chain, const Tensor& plmdca, Random& random) {
  Tensor scores = standardised(plmdca);
  if (random.chance(0.35F)) {
    // Turned end to end, the chain's own map is as good a decoy as any.
    NativeContacts decoy = chain.native;
    std::ranges::reverse(decoy.labels);
    std::ranges::reverse(decoy.distances);
    return simulate_prediction(chain.native, decoy, scores, random.uniform(0.4F, 1), random);
  }
  add_smooth_noise(scores, 1, random.uniform(0.3F, 1), random);
  add_true_contacts(scores, chain.native, random.uniform(2.5F, 8), random);
  return scores;
}

}  // namespace

CachedFeature cached_refinement(const FeatureCache& cache,
                                const std::filesystem::path& model_file) {
  const auto compute = [&cache, model = load_refiner(model_file)](
                           const Context& context, const Chain& chain) -> NamedTensors {
    return {{"contacts", refine(context, cache, model, chain, {}, whole_chain(chain.length))}};
  };
  return {"refined-" + fingerprint_of(model_file), compute};
}

CachedFeature cached_informed_refinements(const FeatureCache& cache,
                                          const std::filesystem::path& model_file) {
  const std::string name = "informed-1-" + fingerprint_of(model_file);
  const auto compute = [&cache, name, model = load_refiner(model_file)](const Context& context,
                                                                        const Chain& chain) {
    const std::string seed = name + chain.fingerprint;
    std::seed_seq seeds(seed.begin(), seed.end());
    Random random{};
    random.engine().seed(seeds);
    const Tensor plmdca = cache.tensor(chain, cached(FeatureSet::statistics), "plmdca");
    Residues order = whole_chain(chain.length);
    NamedTensors maps;
    for (const std::string& map : informed_maps()) {
      // Read backwards, a chain draws other errors from the same model.
      if (random.chance(0.5F)) std::ranges::reverse(order);
      maps[map] =
          refine(context, cache, model, chain, hinting_scores(chain, plmdca, random), order);
    }
    return maps;
  };
  return {.name = name, .compute = compute, .reads_truth = true};
}

std::vector<std::string> informed_maps() {
  return {"first", "second"};
}

}  // namespace contactnet
