#include <contactnet/models/networks/rrqnet.hpp>

#include <fmt/format.h>

#include <cmath>

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/inputs/inputs.hpp>
#include <contactnet/models/networks/extended.hpp>

namespace contactnet {
namespace {

NodeId add_paper_module(Graph& graph, const std::string& name, NodeId input,
                        const StackSettings& stack) {
  for (int block = 0; block < stack.blocks; ++block) {
    const std::string prefix = fmt::format("{}.{}", name, block + 1);
    ConvolutionOptions wide{.outputs = stack.width,
                            .height = stack.kernel,
                            .width = stack.kernel,
                            .dilation = stack.dilations.at(block % stack.dilations.size()),
                            .activation = Activation::elu};
    const NodeId mixed =
        add_unit(graph, prefix + ".mix", {input}, {.outputs = stack.width}, NormScope::batch);
    const NodeId first = graph.add(prefix + ".first", Convolution(wide), {mixed});
    const NodeId normalised = graph.add(prefix + ".first.norm", Norm(), {first});
    const NodeId shortcut = graph.nodes()[input].type.channels == stack.width ? input : mixed;
    wide.initial_gain = 1 / std::sqrt(static_cast<float>(stack.blocks));
    input = graph.add(prefix + ".second", Convolution(wide), {normalised, shortcut});
  }
  return input;
}

void mark_confidence(Graph& graph, NodeId logits) {
  graph.mark_output("logits", logits);
  graph.mark_output("confidence", graph.add("confidence", Activate(Activation::sigmoid), {logits}));
}

Graph build_paper(const RrqnetSettings& settings) {
  Graph graph;
  NodeId x = add_known_input(graph, "precision");
  x = add_unit(graph, "in_gate_1", {x}, {.outputs = settings.width, .activation = Activation::elu},
               NormScope::batch);
  x = add_paper_module(graph, "evolutionary", x, settings.stack(settings.evolutionary_blocks));
  ConvolutionOptions gate{.outputs = 1, .height = 3, .width = 3, .activation = Activation::relu};
  x = graph.add("in_gate_2", Convolution(gate), {x});
  x = graph.add("joined", Concatenate(), {x, add_known_input(graph, "candidate")});
  x = add_paper_module(graph, "reconciliation", x, settings.stack(settings.reconciliation_blocks));
  gate.activation = Activation::identity;
  mark_confidence(graph, graph.add("out_gate", Convolution(gate), {x}));
  return graph;
}

Graph build_compact(const RrqnetSettings& settings) {
  Graph graph;
  const StackSettings sequence{
      .blocks = 2, .width = settings.width, .kernel = 5, .norm = std::nullopt};
  NodeId x = add_sequence_module(graph, "sequence", add_known_input(graph, "precision_residues"),
                                 sequence);
  x = add_precision_digest(graph, add_pair_expansion(graph, "expansion", x, settings.width),
                           settings.width);
  x = add_residual_stack(graph, "evolutionary", x, settings.stack(settings.evolutionary_blocks),
                         Domain::pairs);
  x = graph.add("evolutionary.symmetric", Symmetrise(), {x});
  add_distance_head(graph, x);

  x = graph.add("joined", Concatenate(), {x, add_known_input(graph, "candidate")});
  const ConvolutionOptions gate{
      .outputs = settings.width, .height = 3, .width = 3, .activation = Activation::relu};
  x = graph.add("in_gate_2", Convolution(gate), {x});
  x = add_residual_stack(graph, "reconciliation", x, settings.stack(settings.reconciliation_blocks),
                         Domain::pairs);
  const auto add_head = [&](const std::string& name) {
    const NodeId logits = graph.add(name, Convolution({.outputs = 1, .initial_gain = 0.1F}), {x});
    return graph.add(name + ".symmetric", Symmetrise(), {logits});
  };
  mark_confidence(graph, add_head("out_gate"));
  const NodeId others = add_head("other_pairs");
  graph.mark_output("contact_logits", others);
  graph.mark_output("contacts", graph.add("contacts", Activate(Activation::sigmoid), {others}));
  return graph;
}

Graph build_shallow(const RrqnetSettings& settings) {
  Graph graph;
  NodeId x = graph.add("joined", Concatenate(),
                       {add_known_input(graph, "precision"), add_known_input(graph, "candidate")});
  x = graph.add("hidden", Convolution({.outputs = settings.width, .activation = Activation::relu}),
                {x});
  mark_confidence(graph, graph.add("out_gate", Convolution({.outputs = 1}), {x}));
  return graph;
}

}  // namespace

Graph build_rrqnet(const RrqnetSettings& settings) {
  switch (settings.design) {
    case RrqnetDesign::paper:
      return build_paper(settings);
    case RrqnetDesign::compact:
      return build_compact(settings);
    case RrqnetDesign::shallow:
      return build_shallow(settings);
    case RrqnetDesign::extended:
      break;
  }
  return build_extended_rrqnet(settings);
}

float pair_confidence(const Tensor& output, const Contact& pair) {
  const int64_t length = output.dim(1);
  return (output.data()[pair.i * length + pair.j] + output.data()[pair.j * length + pair.i]) / 2;
}

}  // namespace contactnet
