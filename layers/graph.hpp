#pragma once

#include <concepts>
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

namespace [[gnu::visibility("default")]] contactnet {

/// A node's position in its graph. A node comes after those that it reads.
using NodeId = int;

struct Node {
  std::string name;
  /// Null for an input of the graph.
  std::shared_ptr<const Layer> layer;
  std::vector<NodeId> inputs;
  ValueType type;
  /// Which of the layer's outputs this is. Those after the first follow it as nodes of their own,
  /// which read that first node and have no weights.
  int output = 0;
  std::vector<WeightSpec> specs;
  /// On the host, one for each spec; empty until set or initialised.
  std::vector<Tensor> weights;
};

/// A network: named layers, their wiring and their weights, for any device and any length.
/// Mistakes in the wiring throw InputError, naming the node.
class Graph {
 public:
  NodeId add_input(const std::string& name, ValueType type);
  /// An image. It takes the domain that the layers after it turn out to need, if they need one.
  NodeId add_input(const std::string& name, int64_t channels) {
    return add_input(name, {Domain::image, channels});
  }
  /// Returns the node of the layer's first output. Output k is that plus k, and is named NAME:k.
  NodeId add(const std::string& name, std::shared_ptr<const Layer> layer,
             std::vector<NodeId> inputs);
  template <std::derived_from<Layer> ConcreteLayer>
  NodeId add(const std::string& name, ConcreteLayer layer, std::vector<NodeId> inputs) {
    return add(name, std::make_shared<const ConcreteLayer>(std::move(layer)), std::move(inputs));
  }
  void mark_output(const std::string& name, NodeId node);
  /// Gives this domain to every node that is still an image.
  void settle_images(Domain domain);

  /// In the order, shapes and types of the node's specs; float32 ones may come in 16 bits.
  void set_weights(NodeId node, std::vector<Tensor> weights);
  /// Gives first values to the nodes that have no weights yet.
  void initialise(int64_t seed);
  /// Throws if a node still lacks its weights.
  void require_weights() const;

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::map<std::string, NodeId, std::less<>>& outputs() const { return outputs_; }
  NodeId output(std::string_view name) const;
  bool has_input(std::string_view name) const;
  /// Throws InputError if there is no such input.
  const ValueType& input_type(std::string_view name) const;
  int64_t parameter_count() const;
  /// For each node, whether any of these outputs depends on it.
  std::vector<bool> needed_for(std::span<const std::string> outputs) const;

 private:
  void require_new(const Node& node) const;
  NodeId append(Node node, NodeId group);

  std::vector<Node> nodes_;
  /// Images with one number here are wired to have one size, and so take a domain together.
  std::vector<NodeId> image_groups_;
  std::map<std::string, NodeId, std::less<>> ids_;
  std::map<std::string, NodeId, std::less<>> outputs_;
};

}  // namespace contactnet
