#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <contactnet/layers/layer.hpp>

namespace contactnet {

/// A node's position in its graph. A node comes after those that it reads.
using NodeId = int;

struct Node {
  std::string name;
  /// Null for an input of the graph.
  std::shared_ptr<const Layer> layer;
  std::vector<NodeId> inputs;
  int64_t channels = 0;
  std::vector<WeightSpec> specs;
  /// Float32 on the host, one for each spec; empty until set or initialised.
  std::vector<Tensor> weights;
};

/// A network: named layers, their wiring and their weights, for any device and any length.
/// Mistakes in the wiring throw InputError, naming the node.
class Graph {
 public:
  NodeId add_input(const std::string& name, int64_t channels);
  NodeId add(const std::string& name, std::shared_ptr<const Layer> layer,
             std::vector<NodeId> inputs);
  template <std::derived_from<Layer> ConcreteLayer>
  NodeId add(const std::string& name, ConcreteLayer layer, std::vector<NodeId> inputs) {
    return add(name, std::make_shared<const ConcreteLayer>(std::move(layer)), std::move(inputs));
  }
  void mark_output(const std::string& name, NodeId node);

  /// In the order and shapes of the node's specs.
  void set_weights(NodeId node, std::vector<Tensor> weights);
  /// Gives first values to the nodes that have no weights yet.
  void initialise(int64_t seed);
  /// Throws if a node still lacks its weights.
  void require_weights() const;

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::map<std::string, NodeId, std::less<>>& outputs() const { return outputs_; }
  NodeId output(std::string_view name) const;
  bool has_input(std::string_view name) const;
  int64_t parameter_count() const;
  /// For each node, whether any of these outputs depends on it.
  std::vector<bool> needed_for(std::span<const std::string> outputs) const;

 private:
  NodeId append(Node node);

  std::vector<Node> nodes_;
  std::map<std::string, NodeId, std::less<>> ids_;
  std::map<std::string, NodeId, std::less<>> outputs_;
};

}  // namespace contactnet
