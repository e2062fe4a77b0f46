#include <contactnet/models/inference/engine.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <contactnet/core/fingerprint.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/layers/checks.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>
#include <contactnet/models/io/stored_graph.hpp>

namespace contactnet {
namespace {

std::vector<std::string> outputs_of(const Model& model, ModelKind kind) {
  if (model.kind != kind) {
    throw InputError(
        fmt::format("this is an {} model, but {} needs an {} one", to_string(model.kind),
                    kind == ModelKind::rrqnet ? "scoring" : "refining", to_string(kind)));
  }
  if (kind == ModelKind::rcmpm) return {"contacts"};
  if (model.network.outputs().contains("contacts")) return {"confidence", "contacts"};
  return {"confidence"};
}

bool are_probabilities(const Tensor& tensor) {
  return std::ranges::all_of(tensor.values(), [](float p) { return p >= 0 && p <= 1; });
}

}  // namespace

Engine::Engine(Model model, ModelKind kind, const ContextOptions& options)
    : model_(std::move(model)),
      context_(options),
      outputs_(outputs_of(model_, kind)),
      type_(context_.compute_type(Mode::inference)),
      plan_(context_, model_.network, outputs_, type_) {}

std::string Engine::fingerprint() const {
  ArchiveContents contents;
  store_graph(model_.network, "network", contents);
  store_graph(model_.properties, "properties", contents);
  Fingerprint fingerprint;
  for (const auto& [name, text] : contents.texts) fingerprint.add(text);
  for (const auto& [name, tensor] : contents.tensors) {
    fingerprint.add({tensor.data<char>(), static_cast<size_t>(tensor.bytes())});
  }
  return fingerprint.text();
}

int64_t Engine::require_room(int64_t length, int64_t feature_bytes, int64_t held_bytes) const {
  // The precision matrix is the one large input, and is briefly held twice.
  const int64_t input = reads_precision(model_.network)
                            ? length * length * precision_channels * size_of(DType::float32)
                            : 0;
  const int64_t in_use = std::max(feature_bytes, input + std::max(input, plan_.peak_bytes(length)));
  // Memory keeps some freed blocks besides.
  const int64_t needed = in_use + std::min(in_use / 2, int64_t{48} << 20);
  require_memory(context_, length, needed, held_bytes);
  return needed;
}

Job::Job(const Engine& engine, int64_t length, int64_t feature_bytes, int64_t held_bytes)
    : engine_(engine), turn_(engine.gpu_turn_, std::defer_lock) {
  if (engine.context_.device() == Device::cuda) turn_.lock();
  summary_ = {.length = length,
              .device = engine.context_.device_name(),
              .estimated_bytes = engine.require_room(length, feature_bytes, held_bytes)};
  lap_start_ = Clock::now();
}

void Job::set_evidence(int64_t depth, double neff) {
  summary_.depth = depth;
  summary_.neff = neff;
  if (const std::string caution = summary_.caution(); !caution.empty()) {
    engine_.context_.observer().warn(caution);
  }
}

RunSummary Job::run(NamedTensors shared, size_t count, const OwnInputs& own, const Reader& read) {
  summary_.feature_seconds = lap();
  const Plan* exact = &engine_.plan_;
  if (engine_.type_ != DType::float32) {
    if (try_plan(engine_.plan_, shared, count, own, read)) {
      summary_.network_seconds = lap();
      return summary_;
    }
    engine_.context_.observer().note("half precision overflowed; running again in float32");
    if (!engine_.exact_plan_) {
      engine_.exact_plan_.emplace(engine_.context_, engine_.model_.network, engine_.outputs_);
    }
    exact = &*engine_.exact_plan_;
  }
  if (!try_plan(*exact, std::move(shared), count, own, read)) {
    throw InputError("the model's output is not a probability: its weights or its input are bad");
  }
  summary_.network_seconds = lap();
  return summary_;
}

bool Job::try_plan(const Plan& plan, NamedTensors shared, size_t count, const OwnInputs& own,
                   const Reader& read) const {
  const Plan::Shared common = plan.share(std::move(shared));
  for (size_t index = 0; index < count; ++index) {
    const NamedTensors outputs = plan.run(own(index), common);
    for (const auto& [name, output] : outputs) {
      require_shape(output, {1, summary_.length, summary_.length, 1});
      if (!are_probabilities(output)) return false;
    }
    read(index, outputs);
  }
  return true;
}

double Job::lap() {
  engine_.context_.synchronise();
  const Clock::time_point start = std::exchange(lap_start_, Clock::now());
  return std::chrono::duration<double>(lap_start_ - start).count();
}

}  // namespace contactnet
