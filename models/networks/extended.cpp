#include <contactnet/models/networks/extended.hpp>

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/inputs/inputs.hpp>

namespace contactnet {
namespace {

/// Adds an input, and returns `sum` plus its 1x1 convolution.
NodeId add_to_sum(Graph& graph, const std::string& input, NodeId sum) {
  const Convolution entry({.outputs = graph.nodes()[sum].type.channels, .initial_gain = 0.3F});
  return graph.add(input + ".entry", entry, {add_known_input(graph, input), sum});
}

/// Chosen on the validation chains.
StackSettings for_any_length(StackSettings stack) {
  stack.plain_length = 128;
  return stack;
}

StackSettings plain_sequence_stack(int64_t width) {
  return {.blocks = 2, .width = width, .kernel = 5, .dilations = {1, 2}, .norm = std::nullopt};
}

}  // namespace

Graph build_extended_rcmpm(const RcmpmSettings& settings, int64_t language_width, RcmpmPass pass) {
  constexpr int64_t language_channels = 64;
  Graph graph;
  const NodeId edges = add_known_input(graph, "edges");
  const NodeId residues = add_residue_modules(graph, edges, settings);
  std::vector<NodeId> facts = {add_known_input(graph, "columns")};
  if (language_width > 0) {
    facts.push_back(add_known_input(graph, "language_known"));
    facts.push_back(graph.add("language_residues.entry",
                              Convolution({.outputs = language_channels}),
                              {add_known_input(graph, "language_residues", language_width)}));
  }
  const NodeId evidence =
      add_sequence_module(graph, "evidence", graph.add("residue_evidence", Concatenate(), facts),
                          plain_sequence_stack(language_channels));

  const int64_t width = settings.pairs.width;
  NodeId x = add_pair_expansion(
      graph, "expansion", graph.add("all_residues", Concatenate(), {residues, evidence}), width);
  x = add_to_sum(graph, "covariation", x);
  if (language_width > 0) x = add_to_sum(graph, "language_pairs", x);
  if (pass == RcmpmPass::second) {
    const NodeId earlier =
        graph.add("first_pass", Concatenate(),
                  {add_known_input(graph, "prior"), add_known_input(graph, "agreement")});
    // It starts small, since the other weights start as the first pass's.
    x = graph.add("first_pass.entry", Convolution({.outputs = width, .initial_gain = 0.02F}),
                  {earlier, x});
  }
  const NodeId pairs =
      graph.add("pair_features", Concatenate(),
                {add_known_input(graph, "separation"),
                 add_known_input(graph, "covariation_summary"), add_known_input(graph, "map")});
  x = graph.add("pairs.entry", Convolution({.outputs = width}), {pairs, x});
  x = add_residual_stack(graph, "pairs", x, for_any_length(settings.pairs), Domain::pairs,
                         {edges, add_known_input(graph, "everywhere"), evidence});
  x = graph.add("pairs.symmetric", Symmetrise(), {x});
  add_distance_head(graph, x, distance_bins);
  graph.mark_output("distances",
                    graph.add("distogram", Softmax(), {graph.output("distance_logits")}));
  add_contact_head(graph, x);
  return graph;
}

Graph build_extended_rrqnet(const RrqnetSettings& settings) {
  Graph graph;
  std::vector<NodeId> facts;
  for (const char* name : {"columns", "secondary_structure", "accessibility", "language_known"})
    facts.push_back(add_known_input(graph, name));
  const NodeId residues =
      add_sequence_module(graph, "sequence", graph.add("residue_evidence", Concatenate(), facts),
                          plain_sequence_stack(settings.width));
  // With the map's channels, these make the joined tensor two vectors wide.
  constexpr int64_t shared_channels = 32 - whole_map_channels - agreement_channels;
  NodeId x = add_pair_expansion(graph, "expansion", residues, shared_channels);
  x = add_to_sum(graph, "prior", add_to_sum(graph, "separation", x));

  x = graph.add("joined", Concatenate(),
                {x, add_known_input(graph, "map"), add_known_input(graph, "agreement")});
  const ConvolutionOptions gate{
      .outputs = settings.width, .height = 3, .width = 3, .activation = Activation::relu};
  x = graph.add("in_gate_2", Convolution(gate), {x});
  x = add_residual_stack(
      graph, "reconciliation", x, for_any_length(settings.stack(settings.reconciliation_blocks)),
      Domain::pairs,
      {add_known_input(graph, "edges"), add_known_input(graph, "everywhere"), residues});
  x = graph.add("out_gate", Convolution({.outputs = 1, .initial_gain = 0.1F}), {x});
  x = graph.add("out_gate.symmetric", Symmetrise(), {x});
  graph.mark_output("logits", x);
  x = graph.add("confidence", Activate(Activation::sigmoid), {x});
  graph.mark_output("confidence", x);
  graph.mark_output("contacts", x);
  return graph;
}

Graph projection_graph(const Tensor& projection) {
  Graph graph;
  const NodeId projected =
      graph.add("projection", Convolution({.outputs = projection.dim(1)}),
                {graph.add_input("attention", {Domain::pairs, projection.dim(0)})});
  graph.set_weights(projected, {projection.reshaped({1, 1, projection.dim(0), projection.dim(1)}),
                                Tensor::zeros({projection.dim(1)})});
  graph.mark_output("pairs", projected);
  return graph;
}

}  // namespace contactnet
