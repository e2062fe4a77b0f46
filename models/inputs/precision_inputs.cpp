#include <contactnet/models/inputs/precision_inputs.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>

namespace contactnet {
namespace {

constexpr int64_t pair_channels = 4 + position_channels;
constexpr int64_t residue_channels = state_count + 1;

Tensor pair_summary(const Tensor& norms) {
  const Tensor corrected = average_product_corrected(norms);
  const float strength = std::log(spread_of(corrected).deviation) + 2.5F;
  std::vector<Tensor> matrices = position_matrices(norms.dim(0));
  matrices.insert(matrices.end(), {standardised(norms), standardised(corrected),
                                   rank_scaled(map_from_matrix(corrected)),
                                   Tensor::filled(norms.shape(), strength)});
  return stack_channels(matrices);
}

// The more a state varies in a column, the further its entry falls below that of an unseen state.
// The falls shrink with a shallow alignment, so their scale is split off as a channel of its own.
Tensor residue_summary(const Tensor& diagonal) {
  const std::span<const float> entries = diagonal.values();
  const float unseen = std::ranges::max(entries);
  const float mean =
      std::reduce(entries.begin(), entries.end()) / static_cast<float>(entries.size());
  const float scale = 2 * (unseen - mean) + 1e-2F;
  Tensor summary = Tensor::filled({1, 1, diagonal.dim(0), residue_channels}, std::log(scale) - 1);
  for (int64_t at = 0; at < diagonal.size(); ++at) {
    summary.data()[at / state_count * residue_channels + at % state_count] =
        2 * (unseen - entries[at]) / scale - 1;
  }
  return summary;
}

}  // namespace

bool reads_precision(const Graph& graph) {
  return graph.has_input("precision") || graph.has_input("couplings");
}

NodeId add_precision_digest(Graph& graph, NodeId shortcut, int64_t width) {
  const NodeId couplings = graph.add_input("couplings", precision_channels);
  const NodeId pairs = graph.add_input("precision_pairs", pair_channels);
  const NodeId sum =
      graph.add("digest.couplings", Convolution({.outputs = width}), {couplings, shortcut});
  return graph.add("digest.pairs", Convolution({.outputs = width}), {pairs, sum});
}

NodeId add_precision_residues(Graph& graph) {
  return graph.add_input("precision_residues", residue_channels);
}

NamedTensors summarise_precision(const Tensor& norms, const Tensor& diagonal) {
  return {{"precision_pairs", pair_summary(norms)},
          {"precision_residues", residue_summary(diagonal)}};
}

void clear_diagonal_blocks(Memory& memory, const Tensor& precision) {
  const int64_t length = precision.dim(1);
  const Tensor blocks = precision.reshaped({length * length, precision_channels});
  for (int64_t i = 0; i < length; ++i) memory.clear(blocks.slice(i * length + i, 1));
}

NamedTensors precision_inputs(const Context& context, const Graph& graph, Tensor precision) {
  if (!graph.has_input("couplings")) return {{"precision", precision}};
  const Tensor couplings = context.memory().clone(precision);
  precision = {};
  NamedTensors inputs = summarise_precision(precision_norms(context, couplings),
                                            precision_diagonal(context, couplings));
  clear_diagonal_blocks(context.memory(), couplings);
  inputs["couplings"] = couplings;
  return inputs;
}

}  // namespace contactnet
