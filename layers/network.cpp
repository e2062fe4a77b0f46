#include <contactnet/layers/network.hpp>

#include <algorithm>
#include <utility>

#include <contactnet/core/numbers.hpp>
#include <contactnet/layers/calls.hpp>
#include <contactnet/layers/checks.hpp>

namespace contactnet {
namespace {

/// A weight's room in a flat array: cuDNN and cuBLAS want each to start on 256 bytes.
int64_t room_for(const WeightSpec& spec) {
  constexpr int64_t alignment = 64;
  return round_up(element_count(spec.shape), alignment);
}

/// Gives a call its memory, and runs it forward.
void run(const Layer& layer, const CallSizes& sizes, LayerCall& call) {
  Memory& memory = call.context.memory();
  const auto prepared = layer.prepare(call.context, call.weights, sizes.outputs[0].type);
  call.prepared = prepared.get();
  call.workspace = Workspace(memory.empty({sizes.scratch.workspace_bytes}, DType::uint8));
  for (const TensorSpec& spec : sizes.outputs) call.outputs.push_back(memory.empty_like(spec));
  for (const TensorSpec& spec : sizes.scratch.tensors)
    call.scratch.push_back(memory.empty_like(spec));
  layer.forward(call);
  call.prepared = nullptr;
  call.workspace = {};
}

bool has_gradient(const WeightSpec& spec) {
  return spec.type == DType::float32 && spec.role != WeightRole::statistic;
}

}  // namespace

Network::Network(const Context& context, Graph graph, DType type)
    : context_(context), graph_(std::move(graph)), type_(type) {
  graph_.require_weights();
  int64_t parameter_count = 0;
  int64_t statistic_count = 0;
  for (const Node& node : graph_.nodes()) {
    for (const WeightSpec& spec : node.specs) {
      if (spec.type != DType::float32) continue;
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
    const std::vector<Tensor> given = weights_as_specified(graph_.nodes()[id]);
    for (size_t index = 0; index < given.size(); ++index) {
      Tensor& weight = weights_[id][index];
      if (weight.type() == DType::float32) {
        memory.copy(given[index], weight);
      } else {
        weight = memory.to_device(weight);
      }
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
      if (spec.type != DType::float32) {
        weights.push_back(node.weights[weights.size()]);
        continue;
      }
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
  std::vector<TensorSpec> specs(nodes.size());
  for (NodeId id = 0; id < std::ssize(nodes); ++id) {
    const Node& node = nodes[id];
    if (!needed[id] || node.output > 0) continue;
    if (!node.layer) {
      const auto given = inputs.find(node.name);
      values[id] =
          checked_input(context_, type_, node, given == inputs.end() ? Tensor() : given->second);
      specs[id] = values[id].spec();
      continue;
    }
    LayerCall call{.context = context_, .mode = mode, .weights = weights_[id]};
    for (const NodeId input : node.inputs) call.inputs.push_back(values[input]);
    run(*node.layer, size_call(context_, mode, type_, nodes, id, specs), call);
    std::ranges::copy(call.outputs, values.begin() + id);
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
    sums.push_back({.wanted = std::ranges::any_of(node.specs, has_gradient) ||
                              std::ranges::any_of(node.inputs, wanted)});
  }
  for (const auto& [name, gradient] : output_gradients) {
    const NodeId id = graph_.output(name);
    const int output = nodes[id].output;
    if (calls_.empty() || !calls_[id - output]) {
      throw Error("the output '" + name + "' has not been computed in training mode");
    }
    const Tensor& value = calls_[id - output]->outputs[output];
    require_shape(gradient, value.shape());
    sums[id].add(context_,
                 context_.network().convert(context_.memory().to_device(gradient), value.type()));
  }
  for (int64_t id = std::ssize(calls_) - 1; id >= 0; --id) {
    if (!calls_[id]) continue;
    const LayerCall& call = *calls_[id];
    const std::span own = std::span(sums).subspan(id, call.outputs.size());
    if (std::ranges::any_of(own, [](const Gradient& part) { return bool(part.sum); })) {
      LayerGradients gradients{.weights = weight_gradients_[id]};
      for (Gradient& part : own) {
        const Tensor& value = call.outputs[gradients.outputs.size()];
        gradients.outputs.push_back(part.sum
                                        ? std::exchange(part.sum, {})
                                        : context_.memory().zeros(value.shape(), value.type()));
      }
      for (const NodeId input : nodes[id].inputs) gradients.inputs.push_back(&sums[input]);
      nodes[id].layer->backward(call, gradients);
    }
    calls_[id].reset();
  }
}

// Every layer's outputs and scratch are kept for the way back, and gradients for a few of them at
// a time.
int64_t Network::training_bytes(const NamedTensors& inputs) const {
  const std::vector<Node>& nodes = graph_.nodes();
  std::vector<TensorSpec> specs(nodes.size());
  const auto known = [&](NodeId id) { return !specs[id].shape.empty(); };
  int64_t kept = 0;
  int64_t widest = 0;
  int64_t workspace = 0;
  for (NodeId id = 0; id < std::ssize(nodes); ++id) {
    const Node& node = nodes[id];
    if (node.layer && node.output == 0 && std::ranges::all_of(node.inputs, known)) {
      const Scratch scratch = size_call(context_, Mode::training, type_, nodes, id, specs).scratch;
      for (const TensorSpec& spec : scratch.tensors) kept += spec.bytes();
      workspace = std::max(workspace, scratch.workspace_bytes);
    } else if (const auto given = inputs.find(node.name); !node.layer && given != inputs.end()) {
      specs[id] = input_spec(type_, node, given->second);
    }
    if (known(id)) kept += specs[id].bytes();
    if (known(id) && node.layer) widest = std::max(widest, specs[id].bytes());
  }
  return kept + 4 * widest + workspace;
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
