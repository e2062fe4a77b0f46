#include <contactnet/layers/plan.hpp>

#include <algorithm>
#include <utility>

#include <contactnet/layers/checks.hpp>
#include <contactnet/layers/fusion.hpp>

namespace contactnet {

using Kind = FusedStep::Kind;

/// A fused graph with its tensors on the device.
struct Plan::Steps {
  const Context& context;
  DType type;
  FusedGraph graph;
  std::vector<std::unique_ptr<Filter>> filters;
  /// For each step, the steps that read it. An output has one more reader, which is never done.
  std::vector<std::vector<int>> readers;

  int size() const { return static_cast<int>(graph.steps.size()); }

  Tensor compute(int index, const std::vector<Tensor>& values) const {
    const FusedStep& step = graph.steps[index];
    LayerCall call{.context = context, .weights = step.weights};
    for (const int input : step.inputs) call.inputs.push_back(values[input]);
    if (step.kind == Kind::layer) return step.layer->forward(call);
    Epilogue epilogue = step.epilogue;
    epilogue.shortcut = checked_shortcut(call.inputs, step.channels);
    if (step.kind == Kind::pointwise) return context.network().apply(call.inputs[0], epilogue);
    return context.network().convolve(call.inputs[0], *filters[index], epilogue);
  }

  /// Runs each step whose inputs are there, and frees a value once its readers have run.
  void advance(NamedTensors inputs, Shared& state, bool all_inputs_are_due) const {
    state.values.resize(size());
    state.done.resize(size() + 1);
    const auto done = [&](int index) -> bool { return state.done[index]; };
    for (int index = 0; index < size(); ++index) {
      const FusedStep& step = graph.steps[index];
      if (done(index) || !std::ranges::all_of(step.inputs, done)) continue;
      if (step.kind != Kind::input) {
        context.observer().report({"network", index, size()});
        state.values[index] = compute(index, state.values);
      } else if (all_inputs_are_due || inputs.contains(step.name)) {
        state.values[index] = checked_input(context, step.name, step.channels,
                                            std::exchange(inputs[step.name], {}), type);
      } else {
        continue;
      }
      state.done[index] = true;
      for (const int input : step.inputs) {
        if (std::ranges::all_of(readers[input], done)) state.values[input] = {};
      }
    }
  }
};

Plan::Plan(const Context& context, const Graph& graph, const std::vector<std::string>& outputs,
           DType type)
    : steps_(std::make_unique<Steps>(context, type, fuse(graph, outputs))) {
  steps_->filters.resize(steps_->size());
  steps_->readers.resize(steps_->size());
  for (int index = 0; index < steps_->size(); ++index) {
    FusedStep& step = steps_->graph.steps[index];
    for (Tensor& weight : step.weights) weight = context.memory().to_device(weight);
    for (Tensor* part : {&step.epilogue.bias, &step.epilogue.scale, &step.epilogue.shift}) {
      *part = context.memory().to_device(*part);
    }
    if (step.kind == Kind::convolution) {
      steps_->filters[index] =
          context.network().prepare_filter(step.shape, step.weights[0], FilterUse::forward, type);
      step.weights.clear();
    }
    for (const int input : step.inputs) steps_->readers[input].push_back(index);
  }
  for (const auto& [name, step] : steps_->graph.outputs)
    steps_->readers[step].push_back(steps_->size());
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
  for (const auto& [name, step] : steps_->graph.outputs) {
    result[name] =
        context.memory().to_host(context.network().convert(shared.values[step], DType::float32));
  }
  return result;
}

int64_t Plan::step_count() const {
  return std::ranges::count_if(steps_->graph.steps,
                               [](const FusedStep& step) { return step.kind != Kind::input; });
}

int64_t Plan::peak_channels() const {
  std::vector<int64_t> freed_after(steps_->size() + 1);
  int64_t held = 0;
  int64_t peak = 0;
  for (int index = 0; index < steps_->size(); ++index) {
    const FusedStep& step = steps_->graph.steps[index];
    if (step.kind == Kind::input) continue;
    held += step.channels;
    freed_after[steps_->readers[index].back()] += step.channels;
    peak = std::max(peak, held);
    held -= freed_after[index];
  }
  return peak;
}

}  // namespace contactnet
