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
  if (node.layer) {
    return {{"name", node.name},
            {"layer", node.layer->kind()},
            {"settings", node.layer->settings()},
            {"inputs", node.inputs}};
  }
  json input = {{"name", node.name},
                {"channels", node.type.channels},
                {"domain", to_string(node.type.domain)}};
  if (node.type.number_type) input["type"] = to_string(*node.type.number_type);
  return input;
}

NodeId add_node(Graph& graph, const json& node, const LayerRegistry& layers) {
  const auto name = node.at("name").get<std::string>();
  if (node.contains("layer")) {
    return graph.add(
        name,
        layers.make(node.at("layer").get<std::string>(), node.at("settings").get<LayerSettings>()),
        node.at("inputs").get<std::vector<NodeId>>());
  }
  ValueType type{domain_named(node.value("domain", "image")), node.at("channels").get<int64_t>()};
  if (node.contains("type")) type.number_type = dtype_named(node.at("type").get<std::string>());
  return graph.add_input(name, type);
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
  for (NodeId id = 0; id < std::ssize(graph.nodes()); ++id) {
    const Node& node = graph.nodes()[id];
    if (node.output > 0) continue;
    require_finite_weights(node);
    for (size_t k = 0; k < node.specs.size(); ++k) {
      contents.tensors[weight_name(name, id, node.specs[k])] = node.weights[k];
    }
    nodes.push_back(describe(node));
  }
  contents.texts[name] = json{{"nodes", nodes}, {"outputs", graph.outputs()}}.dump();
}

Graph stored_graph(const ArchiveContents& contents, const std::string& name,
                   const LayerRegistry& layers) try {
  const json description = parse_bounded_json(entry(contents.texts, name));
  Graph graph;
  for (const json& node : description.at("nodes")) {
    const NodeId id = add_node(graph, node, layers);
    std::vector<Tensor> weights;
    for (const WeightSpec& spec : graph.nodes()[id].specs) {
      weights.push_back(entry(contents.tensors, weight_name(name, id, spec)));
    }
    graph.set_weights(id, std::move(weights));
    require_finite_weights(graph.nodes()[id]);
  }
  // Files of 0.2.0 state no domains. Where their wiring needs none, the graph's role tells.
  const json& nodes = description.at("nodes");
  if (!nodes.empty() && !nodes.front().contains("domain")) {
    graph.settle_images(name == "properties" ? Domain::residues : Domain::pairs);
  }
  for (const auto& [output, id] : description.at("outputs").items()) {
    graph.mark_output(output, id.get<NodeId>());
  }
  return graph;
} catch (const json::exception& error) {
  throw InputError(fmt::format("the description of '{}' is invalid: {}", name, error.what()));
}

}  // namespace contactnet
