#include <contactnet/layers/network.hpp>

#include <algorithm>
#include <utility>

#include <contactnet/core/numbers.hpp>
#include <contactnet/layers/checks.hpp>

namespace contactnet {
namespace {

/// A weight's room in a flat array: cuDNN and cuBLAS want each to start on 256 bytes.
int64_t room_for(const WeightSpec& spec) {
  constexpr int64_t alignment = 64;
  return round_up(element_count(spec.shape), alignment);
}

}  // namespace

Network::Network(const Context& context, Graph graph, DType type)
    : context_(context), graph_(std::move(graph)), type_(type) {
  graph_.require_weights();
  int64_t parameter_count = 0;
  int64_t statistic_count = 0;
  for (const Node& node : graph_.nodes()) {
    for (const WeightSpec& spec : node.specs) {
      const bool trained = spec.role != WeightRole::statistic;
      if (trained) slots_.push_back({spec, parameter_count});
      (trained ? parameter_count : statistic_count) += room_for(spec);
    }
  }
  Memory& memory = context.memory();
  parameters_ = memory.zeros({parameter_count});
  gradients_ = memory.zeros({parameter_count});
  statistics_ = memory.zeros({statistic_count});
  weights_ = views(parameters_, statistics_);
  weight_gradients_ = views(gradients_, statistics_);
  for (size_t id = 0; id < weights_.size(); ++id) {
    for (size_t index = 0; index < weights_[id].size(); ++index) {
      memory.copy(graph_.nodes()[id].weights[index], weights_[id][index]);
    }
  }
}

std::vector<std::vector<Tensor>> Network::views(const Tensor& parameters,
                                                const Tensor& statistics) const {
  std::vector<std::vector<Tensor>> result;
  int64_t next_parameter = 0;
  int64_t next_statistic = 0;
  for (const Node& node : graph_.nodes()) {
    std::vector<Tensor>& weights = result.emplace_back();
    for (const WeightSpec& spec : node.specs) {
      const bool trained = spec.role != WeightRole::statistic;
      int64_t& offset = trained ? next_parameter : next_statistic;
      weights.push_back(ParameterSlot{spec, offset}.in(trained ? parameters : statistics));
      offset += room_for(spec);
    }
  }
  return result;
}

NamedTensors Network::forward(const NamedTensors& inputs, std::span<const std::string> outputs,
                              Mode mode) {
  const std::vector<Node>& nodes = graph_.nodes();
  const std::vector<bool> needed = graph_.needed_for(outputs);
  calls_ = std::vector<std::optional<LayerCall>>(nodes.size());
  std::vector<Tensor> values(nodes.size());
  for (size_t id = 0; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    if (!needed[id]) continue;
    if (!node.layer) {
      const auto given = inputs.find(node.name);
      values[id] = checked_input(context_, node.name, node.channels,
                                 given == inputs.end() ? Tensor() : given->second, type_);
      continue;
    }
    LayerCall call{.context = context_, .mode = mode, .weights = weights_[id]};
    for (const NodeId input : node.inputs) call.inputs.push_back(values[input]);
    values[id] = call.output = node.layer->forward(call);
    if (mode == Mode::training) calls_[id].emplace(std::move(call));
  }
  NamedTensors result;
  for (const std::string& name : outputs) {
    result[name] = context_.network().convert(values[graph_.output(name)], DType::float32);
  }
  return result;
}

void Network::backward(const NamedTensors& output_gradients) {
  const std::vector<Node>& nodes = graph_.nodes();
  std::vector<Gradient> sums;
  for (const Node& node : nodes) {
    const auto wanted = [&](NodeId input) { return sums[input].wanted; };
    sums.push_back({.wanted = !node.specs.empty() || std::ranges::any_of(node.inputs, wanted)});
  }
  for (const auto& [name, gradient] : output_gradients) {
    const NodeId id = graph_.output(name);
    if (calls_.empty() || !calls_[id]) {
      throw Error("the output '" + name + "' has not been computed in training mode");
    }
    require_shape(gradient, calls_[id]->output.shape());
    sums[id].add(context_,
                 context_.network().convert(context_.memory().to_device(gradient), type_));
  }
  for (int64_t id = std::ssize(nodes) - 1; id >= 0; --id) {
    if (sums[id].sum) {
      LayerGradients gradients{.output = std::exchange(sums[id].sum, {}),
                               .weights = weight_gradients_[id]};
      for (const NodeId input : nodes[id].inputs) gradients.inputs.push_back(&sums[input]);
      nodes[id].layer->backward(*calls_[id], gradients);
    }
    calls_[id].reset();
  }
}

// Every node's result is kept for the way back, and gradients for a few of them at a time. A node
// is taken to have as many pixels as the largest thing that it reads.
int64_t Network::training_bytes(const NamedTensors& inputs) const {
  std::vector<int64_t> pixels;
  int64_t values = 0;
  int64_t widest = 0;
  for (const Node& node : graph_.nodes()) {
    const auto given = inputs.find(node.name);
    int64_t count = node.layer || given == inputs.end() ? 0 : given->second.size() / node.channels;
    for (const NodeId input : node.inputs) count = std::max(count, pixels[input]);
    pixels.push_back(count);
    values += count * node.channels;
    if (node.layer) widest = std::max(widest, count * node.channels);
  }
  return (values + 4 * widest) * size_of(type_);
}

Graph Network::graph(const Tensor& parameters, const Tensor& statistics) const {
  const auto snapshot = [&](const Tensor& flat) {
    Tensor copy = Tensor::zeros(flat.shape());
    context_.memory().copy(flat, copy);
    return copy;
  };
  Graph result = graph_;
  std::vector<std::vector<Tensor>> weights = views(snapshot(parameters), snapshot(statistics));
  for (NodeId id = 0; id < std::ssize(weights); ++id)
    result.set_weights(id, std::move(weights[id]));
  return result;
}

}  // namespace contactnet
