#include <contactnet/models/io/stored_graph.hpp>

#include <fmt/format.h>

#include <contactnet/data/formats/json.hpp>

#include <contactnet/layers/checks.hpp>

namespace contactnet {
namespace {

using nlohmann::json;

std::string weight_name(const std::string& graph, size_t node, const WeightSpec& spec) {
  return fmt::format("{}.{}.{}", graph, node, spec.name);
}

template <typename Map>
const auto& entry(const Map& entries, const std::string& name) {
  const auto found = entries.find(name);
  if (found == entries.end()) throw InputError(fmt::format("'{}' is missing", name));
  return found->second;
}

json describe(const Node& node) {
  if (!node.layer) return {{"name", node.name}, {"channels", node.channels}};
  return {{"name", node.name},
          {"layer", node.layer->kind()},
          {"settings", node.layer->settings()},
          {"inputs", node.inputs}};
}

NodeId add_node(Graph& graph, const json& node) {
  const auto name = node.at("name").get<std::string>();
  if (!node.contains("layer")) return graph.add_input(name, node.at("channels").get<int64_t>());
  return graph.add(
      name,
      make_layer(node.at("layer").get<std::string>(), node.at("settings").get<LayerSettings>()),
      node.at("inputs").get<std::vector<NodeId>>());
}

}  // namespace

void require_finite_weights(const Node& node) {
  for (const Tensor& weight : node.weights) {
    if (!all_finite(weight)) {
      throw InputError(fmt::format("layer '{}' has weights that are not finite", node.name));
    }
  }
}

void store_graph(const Graph& graph, const std::string& name, ArchiveContents& contents) {
  graph.require_weights();
  json nodes = json::array();
  for (const Node& node : graph.nodes()) {
    require_finite_weights(node);
    for (size_t k = 0; k < node.specs.size(); ++k) {
      contents.tensors[weight_name(name, nodes.size(), node.specs[k])] = node.weights[k];
    }
    nodes.push_back(describe(node));
  }
  contents.texts[name] = json{{"nodes", nodes}, {"outputs", graph.outputs()}}.dump();
}

Graph stored_graph(const ArchiveContents& contents, const std::string& name) try {
  const json description = parse_bounded_json(entry(contents.texts, name));
  Graph graph;
  for (const json& node : description.at("nodes")) {
    const NodeId id = add_node(graph, node);
    std::vector<Tensor> weights;
    for (const WeightSpec& spec : graph.nodes()[id].specs) {
      weights.push_back(entry(contents.tensors, weight_name(name, id, spec)));
    }
    graph.set_weights(id, std::move(weights));
    require_finite_weights(graph.nodes()[id]);
  }
  for (const auto& [output, id] : description.at("outputs").items()) {
    graph.mark_output(output, id.get<NodeId>());
  }
  return graph;
} catch (const json::exception& error) {
  throw InputError(fmt::format("the description of '{}' is invalid: {}", name, error.what()));
}

}  // namespace contactnet
