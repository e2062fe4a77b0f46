#include <contactnet/models/networks/properties.hpp>

#include <contactnet/layers/normalisation.hpp>
#include <contactnet/models/inputs/inputs.hpp>

namespace contactnet {

Graph build_property_network(const StackSettings& settings, std::string_view input) {
  Graph graph;
  const NodeId features =
      add_sequence_module(graph, "sequence", add_known_input(graph, input), settings);
  for (const std::string name : {"secondary_structure", "accessibility"}) {
    const NodeId logits = graph.add(name + "_logits", Convolution({.outputs = 3}), {features});
    graph.mark_output(name + "_logits", logits);
    graph.mark_output(name, graph.add(name, Softmax(), {logits}));
  }
  return graph;
}

}  // namespace contactnet
