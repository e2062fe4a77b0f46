#include <contactnet/train/tasks/chain_task.hpp>

#include <fmt/format.h>

#include <utility>

#include <contactnet/train/data/cached_inputs.hpp>
#include <contactnet/train/data/examples.hpp>

namespace contactnet {

ChainTask::ChainTask(const Run& run, const SamplingSettings& sampling, Graph graph)
    : run_(run),
      sampler_(run.train(), sampling, run.settings().training.seed),
      graph_(std::move(graph)),
      host_(make_host_allocator()) {
  constexpr int64_t crops_of_several_sizes = int64_t{256} << 20;
  host_.keep_spare(crops_of_several_sizes);
}

Batch ChainTask::cropped_example(const Crop& crop, Random& random) const {
  const Chain& chain = run_.train()[crop.chain];
  Batch result = example(chain, random);
  const auto cut = [&](Tensor& tensor) { tensor = crop_tensor(tensor, crop.first, crop.size); };
  for (auto& [name, input] : result.inputs) cut(input);
  for (Objective& objective : result.objectives) {
    cut(objective.targets);
    cut(objective.weights);
  }
  result.inputs.merge(
      cached_precision_inputs(host_, run_.cache(), chain, graph_, crop.first, crop.size));
  // A network would soon recognise each chain by its residues' features; noise prevents that.
  const float noise = random.uniform(0, 0.45F);
  for (const auto& [name, input] : result.inputs) {
    if (input.dim(1) != 1 || input.type() != DType::float32) continue;
    for (float& value : input.values()) value += noise * random.normal();
  }
  return result;
}

Batch ChainTask::batch(int64_t epoch, int64_t step, const Rank& rank) const {
  const std::vector<Crop> crops = sampler_.crops(epoch, step);
  std::vector<Batch> examples;
  for (int64_t index = rank.index; index < std::ssize(crops); index += rank.count) {
    Random random{run_.settings().training.seed, epoch, step, index};
    examples.push_back(cropped_example(crops[index], random));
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
  const auto residues = static_cast<float>(crops[0].size * std::ssize(crops));
  for (size_t index = 0; index < result.objectives.size(); ++index) {
    Objective& objective = result.objectives[index];
    objective.targets = stack([&](const Batch& one) { return one.objectives[index].targets; });
    objective.weights = stack([&](const Batch& one) { return one.objectives[index].weights; });
    for (float& weight : objective.weights.values()) weight /= residues;
  }
  return result;
}

NamedTensors ChainTask::whole_precision(const Chain& chain) const {
  return cached_precision_inputs(host_, run_.cache(), chain, graph_, 0, chain.length);
}

void ChainTask::save_as(Model model, const Metrics& metrics) const {
  for (const auto& [key, value] : run_.identity())
    model.notes["config"] += fmt::format("{}: {}\n", key, value);
  for (const auto& [name, value] : metrics)
    model.notes["valid_" + name] = fmt::format("{:.4f}", value);
  save_model(model, run_.settings().output / model_file);
}

}  // namespace contactnet
