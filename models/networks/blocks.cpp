#include <contactnet/models/networks/blocks.hpp>

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/inputs/inputs.hpp>

namespace contactnet {
namespace {

NodeId add_triangle(Graph& graph, const std::string& name, NodeId input,
                    const StackSettings& stack) {
  constexpr int64_t heads = 16;
  const NodeId choice =
      graph.add(name + ".choice", Convolution({.outputs = heads, .initial_gain = 2}), {input});
  const NodeId values = graph.add(name + ".values", Convolution({.outputs = heads}), {input});
  const NodeId passed = graph.add(name, Triangle(stack.plain_length), {choice, values});
  const Convolution exit(
      {.outputs = stack.width, .activation = Activation::relu, .initial_gain = 0.1F});
  return graph.add(name + ".exit", exit,
                   {graph.add(name + ".symmetric", Symmetrise(), {passed}), input});
}

NodeId add_summary(Graph& graph, const std::string& name, NodeId input, int64_t width,
                   const SummaryInputs& summary) {
  const Convolution along({.outputs = width, .width = 5, .activation = Activation::relu});
  NodeId x = graph.add(name + ".pooled", Gather(), {input, summary.edges});
  x = graph.add(name + ".local", along,
                {graph.add(name + ".own", Concatenate(), {x, summary.residues})});
  x = graph.add(name + ".around", along,
                {graph.add(name + ".spread", Propagate(), {x, summary.edges}), x});
  const NodeId whole = graph.add(name + ".whole", Propagate(), {x, summary.everywhere});
  x = graph.add(name + ".mixed", Convolution({.outputs = width, .activation = Activation::relu}),
                {graph.add(name + ".both", Concatenate(), {x, whole})});
  return graph.add(name, Add(),
                   {add_pair_expansion(graph, name + ".pairs", x, width, 0.02F), input});
}

}  // namespace

NodeId add_unit(Graph& graph, const std::string& name, std::vector<NodeId> inputs,
                ConvolutionOptions options, std::optional<NormScope> norm) {
  if (!norm) return graph.add(name, Convolution(options), std::move(inputs));
  const NormOptions norm_options{
      .scope = *norm,
      .activation = std::exchange(options.activation, Activation::identity),
      .initial_gain = std::exchange(options.initial_gain, 1)};
  inputs[0] = graph.add(name, Convolution(options), {inputs[0]});
  return graph.add(name + ".norm", Norm(norm_options), std::move(inputs));
}

NodeId add_residual_stack(Graph& graph, const std::string& name, NodeId input,
                          const StackSettings& stack, Domain domain, const SummaryInputs& summary) {
  for (int block = 0; block < stack.blocks; ++block) {
    const std::string prefix = fmt::format("{}.{}", name, block + 1);
    ConvolutionOptions options{.outputs = stack.width,
                               .height = domain == Domain::pairs ? stack.kernel : 1,
                               .width = stack.kernel,
                               .dilation = stack.dilations.at(block % stack.dilations.size()),
                               .activation = Activation::relu,
                               .initial_gain = std::sqrt(2.0F)};
    const NodeId first = add_unit(graph, prefix + ".first", {input}, options, stack.norm);
    // Small branches keep the sum's scale steady at any depth, even with no norm.
    options.initial_gain = 0.5F / std::sqrt(static_cast<float>(stack.blocks));
    input = add_unit(graph, prefix + ".second", {first, input}, options, stack.norm);
    if (stack.triangle_every > 0 && (block + 1) % stack.triangle_every == 0)
      input = add_triangle(graph, prefix + ".triangle", input, stack);
    if (stack.summary_every > 0 && (block + 1) % stack.summary_every == 0 &&
        block + 1 < stack.blocks)
      input = add_summary(graph, prefix + ".summary", input, stack.width, summary);
  }
  return input;
}

NodeId add_sequence_module(Graph& graph, const std::string& name, NodeId input,
                           const StackSettings& stack) {
  const NodeId entry =
      add_unit(graph, name + ".entry", {input},
               {.outputs = stack.width, .activation = Activation::relu}, stack.norm);
  return add_residual_stack(graph, name, entry, stack, Domain::residues);
}

NodeId add_pair_expansion(Graph& graph, const std::string& name, NodeId residues, int64_t width,
                          float initial_gain) {
  const NodeId halves =
      graph.add(name + ".halves", Convolution({.outputs = 2 * width, .initial_gain = initial_gain}),
                {residues});
  return graph.add(name, OuterSum(), {halves});
}

void add_distance_head(Graph& graph, NodeId features, int64_t classes) {
  const Convolution head({.outputs = classes, .initial_gain = 0.1F});
  graph.mark_output("distance_logits", graph.add("distances", head, {features}));
}

NodeId add_precision_digest(Graph& graph, NodeId shortcut, int64_t width) {
  const NodeId couplings = add_known_input(graph, "couplings");
  const NodeId pairs = add_known_input(graph, "precision_pairs");
  const NodeId sum =
      graph.add("digest.couplings", Convolution({.outputs = width}), {couplings, shortcut});
  return graph.add("digest.pairs", Convolution({.outputs = width}), {pairs, sum});
}

}  // namespace contactnet
