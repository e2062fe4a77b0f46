#include <contactnet/train/data/cached_inputs.hpp>

#include <contactnet/models/inputs/precision_inputs.hpp>
#include <contactnet/models/networks/rcmpm.hpp>
#include <contactnet/train/data/cached_features.hpp>

namespace contactnet {

NamedTensors cached_precision_inputs(Memory& memory, const FeatureCache& cache, const Chain& chain,
                                     const Graph& graph, const Selection& residues) {
  NamedTensors inputs;
  if (!reads_precision(graph)) return inputs;
  cache.read(chain, cached_precision(), [&](const Archive& entry) {
    const Tensor matrix = read_precision(memory, entry, residues);
    if (graph.has_input("precision")) {
      inputs = {{"precision", matrix}};
      return;
    }
    inputs = summarise_precision(entry.tensor("norms"), entry.tensor("diagonal"));
    for (auto& [name, input] : inputs) input = select_residues(input, residues);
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

}  // namespace contactnet
