#include <contactnet/models/networks/rcmpm.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>

namespace contactnet {
namespace {

NodeId add_sequence_inputs(Graph& graph, SequenceFeatures features) {
  std::vector<NodeId> inputs = {graph.add_input("pssm", state_count - 1)};
  if (features != SequenceFeatures::pssm)
    inputs.push_back(graph.add_input("secondary_structure", 3));
  if (features == SequenceFeatures::all) inputs.push_back(graph.add_input("accessibility", 3));
  return graph.add("sequence_features", Concatenate(), inputs);
}

NodeId add_gcn(Graph& graph, NodeId x, const RcmpmSettings& settings) {
  const NodeId edges = graph.add_input("edges", 1);
  for (int layer = 1; layer <= settings.gcn_layers; ++layer) {
    const std::string name = fmt::format("gcn.{}", layer);
    x = graph.add(name + ".spread", Propagate(), {x, edges});
    x = graph.add(name,
                  Convolution({.outputs = settings.sequence.width, .activation = Activation::relu}),
                  {x});
  }
  return x;
}

/// A [L, C] profile as [1, 1, L, C], mapped by `scale`.
template <typename Scale>
Tensor residue_input(const Tensor& profile, Scale scale) {
  Tensor input = Tensor::zeros({1, 1, profile.dim(0), profile.dim(1)});
  std::ranges::transform(profile.values(), input.data(), scale);
  return input;
}

}  // namespace

Graph build_rcmpm(const RcmpmSettings& settings) {
  Graph graph;
  const NodeId residues = add_sequence_inputs(graph, settings.sequence_features);
  NodeId x = add_sequence_module(graph, "sequence", residues, settings.sequence);
  if (settings.gcn_layers > 0)
    x = graph.add("residues", Concatenate(), {add_gcn(graph, residues, settings), x});

  const int64_t width = settings.pairs.width;
  x = add_pair_expansion(graph, "expansion", x, width);
  if (settings.precision) x = add_precision_digest(graph, x, width);
  const NodeId pairs = graph.add("pair_features", Concatenate(),
                                 {graph.add_input("rough", 1), graph.add_input("statistics", 4)});
  x = graph.add("pairs.entry", Convolution({.outputs = width}), {pairs, x});
  x = add_residual_stack(graph, "pairs", x, settings.pairs, Domain::pairs);
  if (settings.distance_head) {
    x = graph.add("pairs.symmetric", Symmetrise(), {x});
    add_distance_head(graph, x);
  }

  x = graph.add("logits", Convolution({.outputs = 2, .initial_gain = 0.1F}), {x});
  graph.mark_output("logits", x);
  x = graph.add("contact_class", TakeChannel(1), {graph.add("classes", Softmax(), {x})});
  graph.mark_output("contacts", graph.add("contacts", Symmetrise(), {x}));
  return graph;
}

Tensor statistics_input(const Tensor& plmdca, const Tensor& mi, const Tensor& mi_apc,
                        const Tensor& potential) {
  return stack_channels(
      {standardised(plmdca), standardised(mi), standardised(mi_apc), standardised(potential)});
}

NamedTensors sequence_inputs(const Tensor& pssm, const Properties& properties) {
  const auto log_odds = [](float value) { return std::clamp(value, -12.0F, 12.0F) / 3; };
  const auto probability = [](float value) { return 3 * value - 1; };
  return {{"pssm", residue_input(pssm, log_odds)},
          {"secondary_structure", residue_input(properties.secondary_structure, probability)},
          {"accessibility", residue_input(properties.accessibility, probability)}};
}

NamedTensors rough_inputs(const ContactMap& rough) {
  const int64_t length = rough.length;
  const Tensor ranks = rank_scaled(rough);
  std::vector<float> inverse_roots(length);
  for (int64_t i = 0; i < length; ++i) {
    const std::span<const float> row = ranks.values().subspan(i * length, length);
    inverse_roots[i] = 1 / std::sqrt(std::reduce(row.begin(), row.end(), 1.0F));
  }
  const Tensor edges = Tensor::zeros({1, length, length, 1});
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = 0; j < length; ++j) {
      const float weight = i == j ? 1 : ranks.data()[i * length + j];
      edges.data()[i * length + j] = weight * inverse_roots[i] * inverse_roots[j];
    }
  }
  // Most pairs are 0, so this brings the channel's spread near that of the others.
  for (float& value : ranks.values()) value *= 4;
  return {{"rough", ranks.reshaped(edges.shape())}, {"edges", edges}};
}

NamedTensors rcmpm_inputs(const Context& context, const Model& model, const Alignment& alignment,
                          AlignmentFeatures& features, const RefinementHints& hints) {
  Properties properties =
      predict_properties(context, model.properties, profile_input(alignment, features));
  if (hints.secondary_structure) properties.secondary_structure = hints.secondary_structure;
  if (hints.accessibility) properties.accessibility = hints.accessibility;
  NamedTensors inputs = sequence_inputs(hints.pssm ? hints.pssm : features.pssm(), properties);

  const Tensor plmdca = features.couplings(CouplingMethod::plmdca);
  inputs["statistics"] =
      statistics_input(plmdca, features.couplings(CouplingMethod::mi),
                       features.couplings(CouplingMethod::mi_apc), features.potential());
  inputs.merge(hints.rough ? rough_inputs(*hints.rough) : rough_inputs(map_from_matrix(plmdca)));
  // Last, so that the largest input is not held while the others are computed.
  if (reads_precision(model.network)) {
    inputs.merge(precision_inputs(context, model.network, features.precision()));
  }
  return inputs;
}

}  // namespace contactnet
