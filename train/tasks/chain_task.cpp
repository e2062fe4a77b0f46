#include <contactnet/train/tasks/chain_task.hpp>

#include <fmt/format.h>

#include <utility>

#include <contactnet/train/data/examples.hpp>

namespace contactnet {
namespace {

void shift_channels(const Tensor& input, float deviation, Random& random) {
  const int64_t channels = input.dim(3);
  for (int64_t channel = 0; channel < channels; ++channel) {
    const float shift = deviation * random.normal();
    for (int64_t at = channel; at < input.size(); at += channels) input.data()[at] += shift;
  }
}

/// A network would soon recognise each chain by its residues' features, and by the channels that
/// hold one figure for the whole chain; noise prevents that.
void jitter(NamedTensors& inputs, bool varied, Random& random) {
  const float noise = random.uniform(0, 0.45F);
  for (const auto& [name, input] : inputs) {
    if (input.dim(1) != 1 || name.starts_with("language")) continue;
    for (float& value : input.values()) value += noise * random.normal();
  }
  if (varied && inputs.contains("precision_pairs"))
    shift_channels(inputs["precision_pairs"], 0.08F, random);
}

}  // namespace

ChainTask::ChainTask(const Run& run, const SamplingSettings& sampling, Graph graph)
    : run_(run),
      sampler_(run.train(), sampling, run.settings().training.seed),
      graph_(std::move(graph)),
      host_({.device = "cpu", .threads = 1}) {
  constexpr int64_t crops_of_several_sizes = int64_t{256} << 20;
  host_.memory().keep_spare(crops_of_several_sizes);
}

Batch ChainTask::cropped(Batch whole, const QueryView& view) const {
  const auto cut = [&](Tensor& tensor) { tensor = select_residues(tensor, view.residues); };
  for (auto& [name, input] : whole.inputs) cut(input);
  for (Objective& objective : whole.objectives) {
    cut(objective.targets);
    cut(objective.weights);
  }
  whole.inputs.merge(query_inputs(graph_, view));
  return whole;
}

Batch ChainTask::batch(int64_t epoch, int64_t step, const Rank& rank) const {
  const std::vector<Crop> crops = sampler_.crops(epoch, step);
  std::vector<Batch> examples;
  for (int64_t index = rank.index; index < std::ssize(crops); index += rank.count) {
    Random random{run_.settings().training.seed, epoch, step, index};
    examples.push_back(example(crops[index], random));
    jitter(examples.back().inputs, run_.settings().sampling.varied, random);
  }
  const auto stack = [&](auto part) {
    std::vector<Tensor> parts;
    parts.reserve(examples.size());
    for (const Batch& one : examples) parts.push_back(part(one));
    return stack_images(host_, parts);
  };

  Batch result = examples.at(0);
  for (auto& input : result.inputs)
    input.second = stack([&](const Batch& one) { return one.inputs.at(input.first); });
  const auto residues = static_cast<float>(crops[0].residues.size() * crops.size());
  for (size_t index = 0; index < result.objectives.size(); ++index) {
    Objective& objective = result.objectives[index];
    objective.targets = stack([&](const Batch& one) { return one.objectives[index].targets; });
    objective.weights = stack([&](const Batch& one) { return one.objectives[index].weights; });
    for (float& weight : objective.weights.values()) weight /= residues;
  }
  return result;
}

bool ChainTask::is_saved() const {
  return std::filesystem::exists(run_.settings().output / model_file);
}

void ChainTask::save_as(Model model, const Metrics& metrics) const {
  model.notes.erase("config");
  for (const auto& [key, value] : run_.identity())
    model.notes["config"] += fmt::format("{}: {}\n", key, value);
  for (const auto& [name, value] : metrics)
    model.notes["valid_" + name] = fmt::format("{:.4f}", value);
  save_model(model, run_.settings().output / model_file);
}

}  // namespace contactnet
