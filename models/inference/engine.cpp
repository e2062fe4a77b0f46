#include <contactnet/models/inference/engine.hpp>

#include <algorithm>
#include <utility>

#include <contactnet/models/inference/prediction.hpp>

namespace contactnet {
namespace {

bool are_probabilities(const NamedTensors& outputs) {
  return std::ranges::all_of(outputs, [](const auto& output) {
    return std::ranges::count_if(output.second.values(),
                                 [](float p) { return !(p >= 0 && p <= 1); }) == 0;
  });
}

bool try_plan(const Plan& plan, NamedTensors shared, size_t count, const Engine::OwnInputs& own,
              const Engine::Reader& read) {
  Plan::Shared common = plan.share(std::move(shared));
  for (size_t index = 0; index < count; ++index) {
    const NamedTensors outputs =
        plan.run(own(index), index + 1 < count ? common : std::exchange(common, {}));
    if (!are_probabilities(outputs)) return false;
    read(index, outputs);
  }
  return true;
}

}  // namespace

Engine::Engine(Model model, const Context& context) : model_(std::move(model)), context_(context) {}

const std::string& Engine::prior_key() const {
  const std::lock_guard lock(loading_);
  if (prior_key_.empty()) prior_key_ = contactnet::prior_key(model_);
  return prior_key_;
}

const Plan& Engine::plan(const Stage& stage, DType type) const {
  const std::lock_guard lock(loading_);
  return plans_.try_emplace({stage, type}, context_, model_.graph(stage.graph), stage.outputs, type)
      .first->second;
}

const LanguageModel& Engine::language_model(const std::string& name) const {
  const std::lock_guard lock(loading_);
  return language_models_.try_emplace(name, context_, name).first->second;
}

void Engine::run(const Stage& stage, NamedTensors shared, size_t count, const OwnInputs& own,
                 const Reader& read) const {
  if (const DType type = context_.compute_type(Mode::inference); type != DType::float32) {
    if (try_plan(plan(stage, type), shared, count, own, read)) return;
    context_.observer().note("half precision overflowed; running again in float32");
  }
  if (!try_plan(plan(stage, DType::float32), std::move(shared), count, own, read)) {
    throw InputError("the model's output is not a probability: its weights or its input are bad");
  }
}

NamedTensors Engine::run(const Stage& stage, NamedTensors inputs) const {
  NamedTensors result;
  run(
      stage, std::move(inputs), 1, [](size_t) { return NamedTensors(); },
      [&](size_t, const NamedTensors& outputs) { result = outputs; });
  return result;
}

int64_t Engine::peak_bytes(const Stage& stage, int64_t length) const {
  int64_t input_values = 0;
  for (const Node& node : model_.graph(stage.graph).nodes()) {
    if (!node.layer) input_values += element_count(node.type.shape(length));
  }
  return input_values * size_of(DType::float32) +
         plan(stage, context_.compute_type(Mode::inference)).peak_bytes(length);
}

}  // namespace contactnet
