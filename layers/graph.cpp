#include <contactnet/layers/graph.hpp>

#include <fmt/format.h>

#include <contactnet/core/random.hpp>

namespace contactnet {
namespace {

constexpr int64_t most_channels = 1 << 16;

[[noreturn]] void refuse(std::string_view node, std::string_view cause) {
  throw InputError(fmt::format("layer '{}': {}", node, cause));
}

Tensor first_values(const WeightSpec& spec, Random& random) {
  Tensor values = Tensor::filled(spec.shape, spec.initial);
  if (spec.role == WeightRole::kernel) {
    for (float& value : values.values()) value *= random.normal();
  }
  return values;
}

}  // namespace

NodeId Graph::append(Node node) {
  if (node.channels < 1 || node.channels > most_channels) {
    refuse(node.name,
           fmt::format("has {} channels, outside 1 to {}", node.channels, most_channels));
  }
  const auto id = static_cast<NodeId>(nodes_.size());
  if (!ids_.emplace(node.name, id).second) refuse(node.name, "the name is taken");
  nodes_.push_back(std::move(node));
  return id;
}

NodeId Graph::add_input(const std::string& name, int64_t channels) {
  return append({.name = name, .channels = channels});
}

NodeId Graph::add(const std::string& name, std::shared_ptr<const Layer> layer,
                  std::vector<NodeId> inputs) {
  std::vector<int64_t> channels;
  for (const NodeId input : inputs) {
    if (input < 0 || input >= std::ssize(nodes_))
      refuse(name, "reads a layer that is not before it");
    channels.push_back(nodes_[input].channels);
  }
  Node node{.name = name, .layer = std::move(layer), .inputs = std::move(inputs)};
  try {
    node.channels = node.layer->output_channels(channels);
  } catch (const InputError& error) {
    refuse(name, error.what());
  }
  node.specs = node.layer->weights(channels);
  return append(std::move(node));
}

void Graph::mark_output(const std::string& name, NodeId node) {
  if (node < 0 || node >= std::ssize(nodes_)) {
    throw InputError(fmt::format("the output '{}' is not a layer of the network", name));
  }
  outputs_[name] = node;
}

void Graph::set_weights(NodeId id, std::vector<Tensor> weights) {
  Node& node = nodes_.at(id);
  if (weights.size() != node.specs.size()) {
    refuse(node.name, fmt::format("has {} weights, but got {}", node.specs.size(), weights.size()));
  }
  for (size_t index = 0; index < weights.size(); ++index) {
    const WeightSpec& spec = node.specs[index];
    const Tensor& weight = weights[index];
    if (weight.shape() != spec.shape || weight.type() != DType::float32 ||
        weight.device() != Device::cpu) {
      refuse(node.name, fmt::format("its {} must be float32 {} on the host, but got {}", spec.name,
                                    to_string(spec.shape), to_string(weight.shape())));
    }
  }
  node.weights = std::move(weights);
}

void Graph::initialise(int64_t seed) {
  Random random{seed};
  for (Node& node : nodes_) {
    if (!node.weights.empty()) continue;
    for (const WeightSpec& spec : node.specs) node.weights.push_back(first_values(spec, random));
  }
}

void Graph::require_weights() const {
  for (const Node& node : nodes_) {
    if (node.weights.size() != node.specs.size()) refuse(node.name, "has no weights yet");
  }
}

NodeId Graph::output(std::string_view name) const {
  const auto found = outputs_.find(name);
  if (found == outputs_.end())
    throw InputError(fmt::format("the network has no output '{}'", name));
  return found->second;
}

bool Graph::has_input(std::string_view name) const {
  const auto found = ids_.find(name);
  return found != ids_.end() && !nodes_[found->second].layer;
}

int64_t Graph::parameter_count() const {
  int64_t count = 0;
  for (const Node& node : nodes_) {
    for (const WeightSpec& spec : node.specs) {
      if (spec.role != WeightRole::statistic) count += element_count(spec.shape);
    }
  }
  return count;
}

std::vector<bool> Graph::needed_for(std::span<const std::string> outputs) const {
  std::vector<bool> needed(nodes_.size());
  for (const std::string& name : outputs) needed[output(name)] = true;
  for (int64_t id = std::ssize(nodes_) - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    for (const NodeId input : nodes_[id].inputs) needed[input] = true;
  }
  return needed;
}

}  // namespace contactnet
