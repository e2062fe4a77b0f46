#include <contactnet/models/networks/rrqnet.hpp>

#include <fmt/format.h>

#include <cmath>

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>

namespace contactnet {
namespace {

StackSettings stack_of(const RrqnetSettings& settings, int blocks) {
  return {blocks,       settings.width,         settings.kernel, settings.dilations,
          std::nullopt, settings.triangle_every};
}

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
  NodeId x = graph.add_input("precision", {Domain::pairs, precision_channels});
  x = add_unit(graph, "in_gate_1", {x}, {.outputs = settings.width, .activation = Activation::elu},
               NormScope::batch);
  x = add_paper_module(graph, "evolutionary", x, stack_of(settings, settings.evolutionary_blocks));
  ConvolutionOptions gate{.outputs = 1, .height = 3, .width = 3, .activation = Activation::relu};
  x = graph.add("in_gate_2", Convolution(gate), {x});
  x = graph.add("joined", Concatenate(), {x, graph.add_input("candidate", 1)});
  x = add_paper_module(graph, "reconciliation", x,
                       stack_of(settings, settings.reconciliation_blocks));
  gate.activation = Activation::identity;
  mark_confidence(graph, graph.add("out_gate", Convolution(gate), {x}));
  return graph;
}

Graph build_compact(const RrqnetSettings& settings) {
  Graph graph;
  const StackSettings sequence{
      .blocks = 2, .width = settings.width, .kernel = 5, .norm = std::nullopt};
  NodeId x = add_sequence_module(graph, "sequence", add_precision_residues(graph), sequence);
  x = add_precision_digest(graph, add_pair_expansion(graph, "expansion", x, settings.width),
                           settings.width);
  x = add_residual_stack(graph, "evolutionary", x, stack_of(settings, settings.evolutionary_blocks),
                         Domain::pairs);
  x = graph.add("evolutionary.symmetric", Symmetrise(), {x});
  add_distance_head(graph, x);

  x = graph.add("joined", Concatenate(), {x, graph.add_input("candidate", 1)});
  const ConvolutionOptions gate{
      .outputs = settings.width, .height = 3, .width = 3, .activation = Activation::relu};
  x = graph.add("in_gate_2", Convolution(gate), {x});
  x = add_residual_stack(graph, "reconciliation", x,
                         stack_of(settings, settings.reconciliation_blocks), Domain::pairs);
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
                       {graph.add_input("precision", {Domain::pairs, precision_channels}),
                        graph.add_input("candidate", 1)});
  x = graph.add("hidden", Convolution({.outputs = settings.width, .activation = Activation::relu}),
                {x});
  mark_confidence(graph, graph.add("out_gate", Convolution({.outputs = 1}), {x}));
  return graph;
}

}  // namespace

Graph build_rrqnet(const RrqnetSettings& settings) {
  if (settings.design == RrqnetDesign::shallow) return build_shallow(settings);
  return settings.design == RrqnetDesign::paper ? build_paper(settings) : build_compact(settings);
}

Tensor candidate_input(std::span<const Contact> pairs, int64_t length) {
  Tensor candidate = Tensor::zeros({1, length, length, 1});
  for (const Contact& pair : pairs) {
    candidate.data()[pair.i * length + pair.j] = candidate.data()[pair.j * length + pair.i] = 1;
  }
  return candidate;
}

float pair_confidence(const Tensor& output, const Contact& pair) {
  const int64_t length = output.dim(1);
  return (output.data()[pair.i * length + pair.j] + output.data()[pair.j * length + pair.i]) / 2;
}

}  // namespace contactnet
