#include <contactnet/layers/plan.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include <contactnet/layers/arena.hpp>
#include <contactnet/layers/calls.hpp>
#include <contactnet/layers/fusion.hpp>
#include <contactnet/layers/replays.hpp>

namespace contactnet {
namespace {

struct Step {
  NodeId id;
  CallSizes sizes;
};

/// The memory of some steps that run in a row.
struct Stage {
  std::span<const Step> steps;
  /// Each step's outputs and then its scratch. Outputs that outlive the stage have empty blocks.
  std::vector<ArenaBlock> blocks;
  /// It opens the arena, so that every kernel finds the same bytes in its cache.
  int64_t workspace_bytes = 0;
  int64_t arena_bytes = 0;
  int64_t result_bytes = 0;

  int64_t bytes() const { return arena_bytes + result_bytes; }
};

}  // namespace

/// A fused graph with its weights on the device.
struct Plan::Steps {
  const Context& context;
  DType type;
  std::vector<Node> nodes;
  std::map<std::string, NodeId, std::less<>> outputs;
  std::vector<std::unique_ptr<Prepared>> prepared;
  /// For each node, those that read it. An output has one more reader, which is never done.
  std::vector<std::vector<NodeId>> readers;
  /// Only a GPU changes it, and there threads take turns.
  mutable std::optional<Replays> replays;

  int size() const { return static_cast<int>(nodes.size()); }

  /// The steps that can run once the nodes in `done` have values like these.
  std::vector<Step> schedule(std::vector<TensorSpec> specs, std::vector<bool> done) const {
    std::vector<Step> steps;
    for (NodeId id = 0; id < size(); ++id) {
      const auto is_done = [&](NodeId input) -> bool { return done[input]; };
      if (done[id] || !nodes[id].layer || !std::ranges::all_of(nodes[id].inputs, is_done)) continue;
      steps.push_back({id, size_call(context, Mode::inference, type, nodes, id, specs)});
      std::fill_n(done.begin() + id, steps.back().sizes.outputs.size(), true);
    }
    return steps;
  }

  Stage lay_out(std::span<const Step> steps) const {
    std::vector<bool> inside(size() + 1);
    for (const Step& step : steps) inside[step.id] = true;
    Stage stage{steps};
    for (const auto& [id, sizes] : steps) {
      for (size_t output = 0; output < sizes.outputs.size(); ++output) {
        const std::vector<NodeId>& own = readers[id + output];
        const int64_t bytes = Workspace::bytes_for(sizes.outputs[output]);
        const bool stays =
            std::ranges::all_of(own, [&](NodeId reader) -> bool { return inside[reader]; });
        stage.blocks.push_back({stays ? bytes : 0, id, own.empty() ? id : own.back()});
        if (!stays) stage.result_bytes += bytes;
      }
      for (const TensorSpec& spec : sizes.scratch.tensors) {
        stage.blocks.push_back({Workspace::bytes_for(spec), id, id});
      }
      stage.workspace_bytes =
          std::max(stage.workspace_bytes,
                   Workspace::bytes_for({{sizes.scratch.workspace_bytes}, DType::uint8}));
    }
    stage.arena_bytes = stage.workspace_bytes + place_blocks(stage.blocks);
    return stage;
  }

  /// One stage, or two if that needs less because the largest value held is freed between them.
  std::vector<Stage> stages(std::span<const Step> steps, const std::vector<Tensor>& values) const {
    const Stage whole = lay_out(steps);
    const auto freed_bytes = [](const Tensor& value) {
      return value.is_sole_owner() ? value.bytes() : 0;
    };
    const auto largest = std::ranges::max_element(values, {}, freed_bytes);
    const int64_t freed = freed_bytes(*largest);
    if (freed == 0) return {whole};
    const auto cut =
        std::ranges::upper_bound(steps, readers[largest - values.begin()].back(), {}, &Step::id);
    const Stage first = lay_out({steps.begin(), cut});
    const Stage second = lay_out({cut, steps.end()});
    const int64_t peak = std::max(freed + first.bytes(), first.result_bytes + second.bytes());
    if (peak >= freed + whole.bytes()) return {whole};
    return {first, second};
  }

  /// Frees the values whose readers have then all run.
  void run(const Stage& stage, Shared& state) const {
    Memory& memory = context.memory();
    const Tensor arena = memory.empty({stage.arena_bytes}, DType::uint8);
    const Workspace workspace(arena.slice(0, stage.workspace_bytes));
    std::vector<LayerCall> calls;
    auto block = stage.blocks.begin();
    const auto room_for = [&](const TensorSpec& spec) {
      const ArenaBlock& own = *block++;
      return own.bytes == 0 ? memory.empty_like(spec)
                            : arena.view(stage.workspace_bytes + own.offset, spec);
    };
    for (const auto& [id, sizes] : stage.steps) {
      calls.push_back({.context = context,
                       .weights = nodes[id].weights,
                       .prepared = prepared[id].get(),
                       .workspace = workspace});
      for (const TensorSpec& spec : sizes.outputs) calls.back().outputs.push_back(room_for(spec));
      for (const TensorSpec& spec : sizes.scratch.tensors)
        calls.back().scratch.push_back(room_for(spec));
    }

    const auto release = [&](NodeId id) {
      const auto is_done = [&](NodeId reader) -> bool { return state.done[reader]; };
      if (std::ranges::all_of(readers[id], is_done)) state.values[id] = {};
    };
    for (size_t index = 0; index < calls.size(); ++index) {
      NodeId id = stage.steps[index].id;
      const Node& node = nodes[id];
      LayerCall& call = calls[index];
      for (const NodeId input : node.inputs) call.inputs.push_back(state.values[input]);
      for (const Tensor& output : call.outputs) {
        state.values[id] = output;
        state.done[id] = true;
        release(id++);
      }
      for (const NodeId input : node.inputs) release(input);
    }

    const auto run_calls = [&](const Observer& observer) {
      for (size_t index = 0; index < calls.size(); ++index) {
        const NodeId id = stage.steps[index].id;
        observer.report({"network", id, size()});
        nodes[id].layer->forward(calls[index]);
      }
    };
    if (!replays->replay(calls, arena, [&] { run_calls({}); })) run_calls(context.observer());
  }

  /// Runs each step whose inputs are there.
  void advance(NamedTensors inputs, Shared& state, bool all_inputs_are_due) const {
    state.values.resize(size());
    state.done.resize(size() + 1);
    std::vector<TensorSpec> specs;
    for (NodeId id = 0; id < size(); ++id) {
      const Node& node = nodes[id];
      if (!node.layer && !state.done[id] && (all_inputs_are_due || inputs.contains(node.name))) {
        state.values[id] = checked_input(context, type, node, std::exchange(inputs[node.name], {}));
        state.done[id] = true;
      }
      specs.push_back(state.values[id].spec());
    }
    const std::vector<Step> steps = schedule(std::move(specs), state.done);
    if (steps.empty()) return;
    for (const Stage& stage : stages(steps, state.values)) run(stage, state);
  }
};

Plan::Plan(const Context& context, const Graph& graph, const std::vector<std::string>& outputs,
           DType type)
    : steps_(std::make_unique<Steps>(context, type)) {
  {
    const Graph fused = fuse(graph, outputs, type);
    steps_->nodes = fused.nodes();
    steps_->outputs = fused.outputs();
  }
  steps_->prepared.resize(steps_->size());
  steps_->readers.resize(steps_->size());
  for (NodeId id = 0; id < steps_->size(); ++id) {
    Node& node = steps_->nodes[id];
    if (!node.layer || node.output > 0) continue;
    steps_->prepared[id] =
        node.layer->prepare(context, node.weights, node.type.number_type.value_or(type));
    if (steps_->prepared[id]) node.weights.clear();
    for (Tensor& weight : node.weights) weight = context.memory().to_device(weight);
    for (const NodeId input : node.inputs) steps_->readers[input].push_back(id);
  }
  for (const auto& [name, id] : steps_->outputs) steps_->readers[id].push_back(steps_->size());
  steps_->replays.emplace(context, steps_->nodes);
}

Plan::Plan(Plan&&) noexcept = default;

Plan::~Plan() = default;

Plan::Shared Plan::share(NamedTensors inputs) const {
  Shared shared;
  steps_->advance(std::move(inputs), shared, false);
  return shared;
}

NamedTensors Plan::run(NamedTensors inputs, Shared shared) const {
  steps_->advance(std::move(inputs), shared, true);
  const Context& context = steps_->context;
  context.observer().report({"network", steps_->size(), steps_->size()});
  NamedTensors result;
  for (const auto& [name, id] : steps_->outputs) {
    const Tensor& value = shared.values[id];
    result[name] = context.memory().to_host(
        is_half(value.type()) ? context.network().convert(value, DType::float32) : value);
  }
  return result;
}

int64_t Plan::step_count() const {
  return std::ranges::count_if(steps_->nodes,
                               [](const Node& node) { return node.layer && node.output == 0; });
}

int64_t Plan::peak_bytes(int64_t length, int64_t images) const {
  std::vector<TensorSpec> specs;
  std::vector<bool> given;
  for (const Node& node : steps_->nodes) {
    specs.push_back(
        {node.type.shape(length, images), node.type.number_type.value_or(steps_->type)});
    given.push_back(!node.layer);
  }
  return steps_->lay_out(steps_->schedule(std::move(specs), std::move(given))).bytes();
}

}  // namespace contactnet
