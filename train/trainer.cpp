#include <contactnet/train/trainer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include <contactnet/core/files.hpp>
#include <contactnet/core/memory_error.hpp>
#include <contactnet/core/resources.hpp>
#include <contactnet/layers/checks.hpp>
#include <contactnet/train/batch_queue.hpp>
#include <contactnet/train/checkpoint.hpp>
#include <contactnet/train/run_folder.hpp>

namespace contactnet {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Graph initial_graph(const Task& task, int64_t seed) {
  Graph graph = task.build();
  graph.initialise(seed);
  return graph;
}

class Trainer {
 public:
  Trainer(const Context& context, const Task& task, const TrainingSettings& settings,
          const std::filesystem::path& folder, const SettingValues& identity, ProcessGroup& group)
      : context_(context),
        task_(task),
        settings_(settings),
        folder_(folder),
        identity_(identity),
        group_(group),
        network_(context, initial_graph(task, settings.seed),
                 settings.mixed_precision ? context.compute_type(Mode::training) : DType::float32),
        optimiser_(context, network_, settings.optimiser),
        arrays_(optimiser_.state()) {
    for (const auto& [name, array] : live_arrays()) {
      arrays_[name] = array;
      arrays_["average_" + name] = context.memory().clone(array);
      arrays_["best_" + name] = context.memory().clone(array);
    }
  }

  Graph run() {
    if (group_.any(leads() && std::filesystem::exists(folder_ / checkpoint_file))) restore();
    save();
    if (settings_.starts_trained && steps_done() == 0) validate_start();
    while (position_.epoch < settings_.epochs) {
      train_epoch();
      finish_epoch();
    }
    // Only the leader validates, so the others learn the best weights from its checkpoint.
    if (group_.any(!leads())) restore();
    Graph best = graph_of("best_");
    if (leads() && !task_.is_saved()) task_.save(best, task_.validate(context_, best));
    return best;
  }

 private:
  bool leads() const { return group_.rank().index == 0; }
  int64_t steps_done() const { return position_.epoch * task_.steps_per_epoch() + position_.step; }
  int64_t step_total() const { return settings_.epochs * task_.steps_per_epoch(); }

  NamedTensors live_arrays() const {
    return {{"parameters", network_.parameters()}, {"statistics", network_.statistics()}};
  }
  Graph graph_of(const std::string& prefix) const {
    return network_.graph(arrays_.at(prefix + "parameters"), arrays_.at(prefix + "statistics"));
  }

  void restore() {
    const std::string path = folder_ / checkpoint_file;
    const Checkpoint checkpoint = load_checkpoint(path);
    for (const auto& [key, value] : checkpoint.settings) {
      const auto now = identity_.find(key);
      if (now == identity_.end() || now->second == value) continue;
      throw InputError(
          path, fmt::format("the run was started with {} = {}, and cannot go on with {}", key,
                            value, now->second));
    }
    for (const auto& [name, array] : arrays_) {
      const auto stored = checkpoint.arrays.find(name);
      if (stored == checkpoint.arrays.end() || stored->second.shape() != array.shape()) {
        throw InputError(path, fmt::format("its '{}' does not fit this network", name));
      }
      context_.memory().copy(stored->second, array);
    }
    position_ = checkpoint.position;
  }

  void save() {
    saved_at_ = Clock::now();
    if (!leads()) return;
    Checkpoint checkpoint{identity_, position_};
    for (const auto& [name, array] : arrays_)
      checkpoint.arrays[name] = context_.memory().to_host(array);
    std::filesystem::create_directories(folder_);
    save_checkpoint(checkpoint, folder_ / checkpoint_file);
    if (!position_.log.empty()) write_file(folder_ / metrics_file, position_.log);
  }

  /// Runs `work`. If it is cancelled in any process, all stop, after a checkpoint.
  template <typename Work>
  void unless_cancelled(Work work) {
    bool cancelled = false;
    try {
      work();
    } catch (const Cancelled&) {
      cancelled = true;
    }
    if (!group_.any(cancelled)) return;
    save();
    group_.wait();
    throw Cancelled();
  }

  void train_epoch() {
    constexpr double seconds_between_checkpoints = 300;
    constexpr int most_loaders = 8;
    const int ahead =
        context_.device() == Device::cpu ? 2 : std::min(context_.threads(), most_loaders);
    BatchQueue batches(task_, position_.epoch, position_.step, group_.rank(), ahead);
    waited_ = 0;
    while (position_.step < task_.steps_per_epoch()) {
      const Clock::time_point start = Clock::now();
      const Batch batch = batches.next();
      waited_ += seconds_since(start);
      take_step(batch);
      position_.seconds += seconds_since(start);
      unless_cancelled(
          [&] { context_.observer().report({"training", steps_done(), step_total()}); });
      if (seconds_since(saved_at_) > seconds_between_checkpoints) save();
    }
  }

  float rate_factor() const {
    const auto done = static_cast<float>(steps_done());
    const auto total = static_cast<float>(step_total());
    return std::min({1.0F, (done + 1) / static_cast<float>(settings_.warmup_steps + 1),
                     (total - done) / std::max(settings_.decay_share * total, 1.0F)});
  }

  void take_step(const Batch& batch) {
    require_room(batch);
    double loss = add_gradients(context_, network_, batch);
    group_.sum({&loss, 1});
    group_.sum(context_, network_.gradients());
    if (!std::isfinite(loss) || !optimiser_.update(steps_done() + 1, rate_factor()))
      stop_diverged();
    position_.loss += loss;
    ++position_.step;

    const Operations kernels = context_.network();
    const Tensor& statistics = network_.statistics();
    if (group_.rank().count > 1 && statistics.size() > 0) {
      group_.sum(context_, statistics);
      kernels.blend(0, statistics, 1 / static_cast<float>(group_.rank().count), statistics);
    }
    // The window starts short, so that the first weights are soon forgotten.
    const float share =
        1 / static_cast<float>(std::min(settings_.average_steps, 1 + steps_done() / 8));
    for (const auto& [name, array] : live_arrays())
      kernels.blend(share, array, 1 - share, arrays_.at("average_" + name));
  }

  void require_room(const Batch& batch) {
    const int64_t needed = network_.training_bytes(batch.inputs);
    if (needed <= largest_batch_bytes_) return;
    largest_batch_bytes_ = needed;
    const int64_t available = context_.memory().available();
    // Crops come in many sizes, and each size wants blocks of its own.
    if (needed <= available)
      return context_.memory().keep_spare(std::min(3 * needed, (available - needed) / 4));
    refuse_size(context_.device(),
                fmt::format("a training step needs {} of memory on {}, but {} is available; lower "
                            "training.crop or training.batch",
                            format_bytes(needed), context_.device_name(), format_bytes(available)));
  }

  [[noreturn]] void stop_diverged() const {
    throw Error(
        fmt::format("the loss is not finite in epoch {}, after step {}; the last good model and "
                    "checkpoint are kept. Try a lower optimiser.learning_rate",
                    position_.epoch + 1, position_.step));
  }

  void validate_start() {
    unless_cancelled([&] {
      if (!leads()) return;
      const Graph graph = graph_of("best_");
      const Metrics metrics = task_.validate(context_, graph);
      if (!std::isfinite(metrics[0].second)) return;
      task_.save(graph, metrics);
      position_.best_loss = metrics[0].second;
      std::string summary = "the starting model:";
      for (const auto& [name, value] : metrics)
        summary += fmt::format(" valid_{} {:.4g}", name, value);
      context_.observer().note(summary);
    });
    save();
  }

  void finish_epoch() {
    Metrics metrics;
    const Graph graph = graph_of("average_");
    unless_cancelled([&] {
      if (leads()) metrics = task_.validate(context_, graph);
    });
    if (group_.any(leads() && !std::isfinite(metrics[0].second))) stop_diverged();
    if (leads()) record(graph, metrics);
    position_ = {
        .epoch = position_.epoch + 1, .best_loss = position_.best_loss, .log = position_.log};
    save();
  }

  void record(const Graph& graph, const Metrics& metrics) {
    const bool best = metrics[0].second < position_.best_loss;
    if (best) {
      task_.save(graph, metrics);
      position_.best_loss = metrics[0].second;
      for (const auto& [name, array] : live_arrays()) {
        context_.memory().copy(arrays_.at("average_" + name), arrays_.at("best_" + name));
      }
    }
    Metrics row = {{"train_loss", position_.loss / static_cast<double>(task_.steps_per_epoch())}};
    for (const auto& [name, value] : metrics) row.emplace_back("valid_" + name, value);
    row.insert(row.end(), {{"seconds", position_.seconds}, {"seconds_waiting", waited_}});

    std::string header = "epoch";
    std::string line = fmt::to_string(position_.epoch + 1);
    std::string summary = fmt::format("epoch {}/{}:", position_.epoch + 1, settings_.epochs);
    for (const auto& [name, value] : row) {
      header += "\t" + name;
      line += fmt::format("\t{:.6g}", value);
      summary += fmt::format(" {} {:.4g}", name, value);
    }
    position_.log += (position_.log.empty() ? header + "\n" : "") + line + "\n";
    context_.observer().note(summary + (best ? " (best)" : ""));
  }

  const Context& context_;
  const Task& task_;
  const TrainingSettings& settings_;
  const std::filesystem::path& folder_;
  const SettingValues& identity_;
  ProcessGroup& group_;
  Network network_;
  Optimiser optimiser_;
  NamedTensors arrays_;
  TrainingPosition position_;
  Clock::time_point saved_at_;
  double waited_ = 0;
  int64_t largest_batch_bytes_ = 0;
};

}  // namespace

double add_gradients(const Context& context, Network& network, const Batch& batch) {
  std::vector<std::string> names;
  names.reserve(batch.objectives.size());
  for (const Objective& objective : batch.objectives) names.push_back(objective.output);
  const NamedTensors outputs = network.forward(batch.inputs, names, Mode::training);

  Memory& memory = context.memory();
  const Tensor total = memory.zeros({1});
  NamedTensors gradients;
  for (const Objective& objective : batch.objectives) {
    const Tensor& logits = outputs.at(objective.output);
    require_shape(objective.targets, logits.shape());
    require_shape(objective.weights, {logits.dim(0), logits.dim(1), logits.dim(2), 1});
    gradients[objective.output] =
        context.network().add_loss(objective.loss, logits, memory.to_device(objective.targets),
                                   memory.to_device(objective.weights), total);
  }
  network.backward(gradients);
  return memory.to_host(total).values()[0];
}

Graph train(const Context& context, const Task& task, const TrainingSettings& settings,
            const std::filesystem::path& folder, const SettingValues& identity,
            ProcessGroup& group) {
  return Trainer(context, task, settings, folder, identity, group).run();
}

}  // namespace contactnet
