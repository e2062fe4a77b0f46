#include <contactnet/train/data/cached_inputs.hpp>

#include <contactnet/core/files.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/precision_inputs.hpp>
#include <contactnet/models/rcmpm.hpp>
#include <contactnet/models/storage/fingerprint.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/examples.hpp>

namespace contactnet {

NamedTensors cached_precision_inputs(Memory& memory, const FeatureCache& cache, const Chain& chain,
                                     const Graph& graph, int64_t first, int64_t size) {
  NamedTensors inputs;
  if (!reads_precision(graph)) return inputs;
  cache.read(chain, cached_precision(), [&](const Archive& entry) {
    const Tensor matrix = read_precision(memory, entry, first, size);
    if (graph.has_input("precision")) {
      inputs = {{"precision", matrix}};
      return;
    }
    inputs = summarise_precision(entry.tensor("norms"), entry.tensor("diagonal"));
    for (auto& [name, input] : inputs) input = crop_tensor(input, first, size);
    clear_diagonal_blocks(memory, matrix);
    inputs["couplings"] = matrix;
  });
  return inputs;
}

ContactMap cached_plmdca_map(const FeatureCache& cache, const Chain& chain) {
  return map_from_matrix(cache.tensor(chain, cached_couplings(), "plmdca"));
}

Properties cached_properties(const Context& context, const FeatureCache& cache, const Chain& chain,
                             const Graph& network) {
  return predict_properties(context, network, cache.tensor(chain, cached_profile(), "profile"));
}

NamedTensors cached_rcmpm_inputs(const FeatureCache& cache, const Chain& chain,
                                 const Properties& properties, const ContactMap& rough) {
  NamedTensors inputs = sequence_inputs(cache.tensor(chain, cached_profile(), "pssm"), properties);
  cache.read(chain, cached_couplings(), [&](const Archive& entry) {
    inputs["statistics"] = statistics_input(entry.tensor("plmdca"), entry.tensor("mi"),
                                            entry.tensor("mi_apc"), entry.tensor("potential"));
  });
  inputs.merge(rough_inputs(rough));
  return inputs;
}

CachedFeature cached_refinement(const FeatureCache& cache,
                                const std::filesystem::path& model_file) {
  const Model model = load_model(model_file);
  if (model.kind != ModelKind::rcmpm)
    throw InputError(model_file.string(), "is not an RCMPM model");
  const auto compute = [&cache, model](const Context& context, const Chain& chain) -> NamedTensors {
    const Properties properties = cached_properties(context, cache, chain, model.properties);
    NamedTensors inputs =
        cached_rcmpm_inputs(cache, chain, properties, cached_plmdca_map(cache, chain));
    Memory host(make_host_allocator());
    inputs.merge(cached_precision_inputs(host, cache, chain, model.network, 0, chain.length));
    const Tensor contacts = Plan(context, model.network, {"contacts"}).run(inputs).at("contacts");
    return {{"contacts", contacts.reshaped({chain.length, chain.length})}};
  };
  return {"refined-" + Fingerprint().add(read_file(model_file)).text(), compute};
}

}  // namespace contactnet
