#include <contactnet/models/networks/rcmpm.hpp>

#include <fmt/format.h>

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/inputs/inputs.hpp>

namespace contactnet {
namespace {

NodeId add_sequence_inputs(Graph& graph, SequenceFeatures features) {
  std::vector<NodeId> inputs = {add_known_input(graph, "pssm")};
  if (features != SequenceFeatures::pssm)
    inputs.push_back(add_known_input(graph, "secondary_structure"));
  if (features == SequenceFeatures::all) inputs.push_back(add_known_input(graph, "accessibility"));
  return graph.add("sequence_features", Concatenate(), inputs);
}

NodeId add_gcn(Graph& graph, NodeId x, NodeId edges, const RcmpmSettings& settings) {
  for (int layer = 1; layer <= settings.gcn_layers; ++layer) {
    const std::string name = fmt::format("gcn.{}", layer);
    x = graph.add(name + ".spread", Propagate(), {x, edges});
    x = graph.add(name,
                  Convolution({.outputs = settings.sequence.width, .activation = Activation::relu}),
                  {x});
  }
  return x;
}

}  // namespace

NodeId add_residue_modules(Graph& graph, NodeId edges, const RcmpmSettings& settings) {
  const NodeId residues = add_sequence_inputs(graph, settings.sequence_features);
  const NodeId along = add_sequence_module(graph, "sequence", residues, settings.sequence);
  if (settings.gcn_layers == 0) return along;
  return graph.add("residues", Concatenate(), {add_gcn(graph, residues, edges, settings), along});
}

void add_contact_head(Graph& graph, NodeId features) {
  NodeId x = graph.add("logits", Convolution({.outputs = 2, .initial_gain = 0.1F}), {features});
  graph.mark_output("logits", x);
  x = graph.add("contact_class", TakeChannel(1), {graph.add("classes", Softmax(), {x})});
  graph.mark_output("contacts", graph.add("contacts", Symmetrise(), {x}));
}

Graph build_rcmpm(const RcmpmSettings& settings) {
  Graph graph;
  const int64_t width = settings.pairs.width;
  NodeId x = add_residue_modules(graph, add_known_input(graph, "edges"), settings);
  x = add_pair_expansion(graph, "expansion", x, width);
  if (settings.precision) x = add_precision_digest(graph, x, width);
  const NodeId pairs =
      graph.add("pair_features", Concatenate(),
                {add_known_input(graph, "rough"), add_known_input(graph, "statistics")});
  x = graph.add("pairs.entry", Convolution({.outputs = width}), {pairs, x});
  x = add_residual_stack(graph, "pairs", x, settings.pairs, Domain::pairs);
  if (settings.distance_head) {
    x = graph.add("pairs.symmetric", Symmetrise(), {x});
    add_distance_head(graph, x);
  }
  add_contact_head(graph, x);
  return graph;
}

}  // namespace contactnet
