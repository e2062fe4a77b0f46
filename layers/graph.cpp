#include <contactnet/layers/graph.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/core/random.hpp>

namespace contactnet {
namespace {

constexpr int64_t most_channels = 1 << 16;

[[noreturn]] void refuse(std::string_view node, std::string_view cause) {
  throw InputError(fmt::format("layer '{}': {}", node, cause));
}

Tensor first_values(const WeightSpec& spec, Random& random) {
  if (spec.type != DType::float32) return Tensor::zeros(spec.shape, spec.type);
  Tensor values = Tensor::filled(spec.shape, spec.initial);
  if (spec.role == WeightRole::kernel) {
    for (float& value : values.values()) value *= random.normal();
  }
  return values;
}

/// For each input, the domain that the layer needs, or else that the other free inputs have.
std::vector<Domain> wanted_domains(const Layer& layer, std::span<const ValueType> inputs) {
  std::vector<Domain> wanted;
  Domain common = Domain::image;
  for (const ValueType& input : inputs) {
    wanted.push_back(layer.input_domain(wanted.size()));
    if (wanted.back() == Domain::image && common == Domain::image) common = input.domain;
  }
  std::ranges::replace(wanted, Domain::image, common);
  return wanted;
}

}  // namespace

void Graph::require_new(const Node& node) const {
  if (node.type.channels < 1 || node.type.channels > most_channels) {
    refuse(node.name,
           fmt::format("has {} channels, outside 1 to {}", node.type.channels, most_channels));
  }
  if (ids_.contains(node.name)) refuse(node.name, "the name is taken");
}

NodeId Graph::append(Node node, NodeId group) {
  const auto id = static_cast<NodeId>(nodes_.size());
  ids_.emplace(node.name, id);
  nodes_.push_back(std::move(node));
  image_groups_.push_back(group);
  return id;
}

NodeId Graph::add_input(const std::string& name, ValueType type) {
  const Node node{.name = name, .type = type};
  require_new(node);
  return append(node, static_cast<NodeId>(nodes_.size()));
}

NodeId Graph::add(const std::string& name, std::shared_ptr<const Layer> layer,
                  std::vector<NodeId> inputs) {
  const auto first = static_cast<NodeId>(nodes_.size());
  if (inputs.empty()) refuse(name, "reads nothing");
  std::vector<ValueType> types;
  for (const NodeId input : inputs) {
    if (input < 0 || input >= first) refuse(name, "reads a layer that is not before it");
    types.push_back(nodes_[input].type);
  }

  // The graph changes only once nothing can be refused.
  const std::vector<Domain> wanted = wanted_domains(*layer, types);
  std::map<NodeId, Domain> settled;
  for (size_t index = 0; index < inputs.size(); ++index) {
    Domain& domain = types[index].domain;
    if (domain == Domain::image)
      domain = settled.try_emplace(image_groups_[inputs[index]], wanted[index]).first->second;
    if (domain != wanted[index]) {
      refuse(name, fmt::format("got {} where {} were expected", to_string(domain),
                               to_string(wanted[index])));
    }
  }
  std::vector<Node> added;
  try {
    for (const ValueType& type : layer->outputs(types)) {
      const auto output = static_cast<int>(added.size());
      added.push_back({fmt::format("{}:{}", name, output), layer, {first}, type, output});
    }
  } catch (const InputError& error) {
    refuse(name, error.what());
  }
  std::vector<WeightSpec> specs = layer->weights(types);
  added.at(0) = {name, std::move(layer), std::move(inputs), added.at(0).type, 0, std::move(specs)};
  for (const Node& node : added) require_new(node);

  NodeId joined = first;
  for (const auto& [group, domain] : settled) {
    if (domain == Domain::image && joined == first) joined = group;
    for (NodeId id = group; id < first && group != joined; ++id) {
      if (image_groups_[id] != group || nodes_[id].type.domain != Domain::image) continue;
      nodes_[id].type.domain = domain;
      image_groups_[id] = joined;
    }
  }
  for (Node& node : added) append(std::move(node), joined);
  return first;
}

void Graph::settle_images(Domain domain) {
  for (Node& node : nodes_) {
    if (node.type.domain == Domain::image) node.type.domain = domain;
  }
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
    const bool typed =
        weight.type() == spec.type || (spec.type == DType::float32 && is_half(weight.type()));
    if (weight.shape() != spec.shape || !typed || weight.device() != Device::cpu) {
      refuse(node.name, fmt::format("its {} must be {} {} on the host, but got {} {}", spec.name,
                                    to_string(spec.type), to_string(spec.shape),
                                    to_string(weight.type()), to_string(weight.shape())));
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

const ValueType& Graph::input_type(std::string_view name) const {
  if (!has_input(name)) throw InputError(fmt::format("the network has no input '{}'", name));
  return nodes_[ids_.find(name)->second].type;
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
