#include "apps/training/training_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>
#include <vector>

#include <contactnet/core/memory_error.hpp>
#include <contactnet/core/resources.hpp>
#include "apps/common/program.hpp"
#include "apps/training/launcher.hpp"

namespace contactnet::app {
namespace {

std::atomic<bool> stop_requested = false;

struct TrainingOptions {
  CommonOptions common;
  std::string config;
  std::vector<std::string> overrides;
  bool resume = false;
};

/// Signals become a request to stop, which the library answers with a checkpoint.
Observer stoppable(Observer observer) {
  for (const int signal : {SIGTERM, SIGINT})
    std::signal(signal, [](int) { stop_requested = true; });
  observer.on_progress = [show = observer.on_progress](const Progress& progress) {
    // The steps of single validation chains are too many to show.
    if (show && progress.stage != "network") show(progress);
    return !stop_requested;
  };
  return observer;
}

/// With "auto", a lone process that outgrows its GPU goes on from its checkpoint on the CPU.
std::filesystem::path train_where_it_fits(TrainModel train, ContextOptions context,
                                          const Config& config, RunStart start,
                                          ProcessGroup& group) {
  try {
    return train(Context(context), config, start, group);
  } catch (const GpuMemoryError& error) {
    if (context.device != "auto" || group.rank().count > 1) throw;
    context.observer.warn(fmt::format("training on the CPU: {}", error.what()));
  }
  context.device = "cpu";
  return train(Context(context), config, RunStart::resume, group);
}

void run(TrainingOptions options, TrainModel train, Launch& launch) {
  const Config config(options.config, options.overrides);
  const bool leads = launch.group().rank().index == 0;
  options.common.quiet |= !leads;
  ContextOptions context = options.common.context();
  context.observer = stoppable(context.observer);
  context.gpu_turn = launch.local_rank().index;
  // Processes that the launcher has not bound to cores of their own share the machine's.
  const int share =
      static_cast<int>(std::thread::hardware_concurrency()) / launch.local_rank().count;
  if (context.threads == 0) context.threads = std::clamp(share, 1, available_threads());
  try {
    const std::string model =
        train_where_it_fits(train, context, config,
                            options.resume ? RunStart::resume : RunStart::fresh, launch.group());
    const std::string report = nlohmann::json{{"model", model}}.dump(
        -1, ' ', false, nlohmann::json::error_handler_t::replace);
    if (leads) fmt::print("{}\n", options.common.json ? report : model);
  } catch (const Cancelled&) {
    throw Error("stopped by a signal; nothing is lost, and --resume goes on from here");
  }
}

}  // namespace

int run_training_program(const std::string& name, const std::string& description, TrainModel train,
                         int argc, char** argv) {
  Launch launch;
  TrainingOptions options;
  const int code = run_program(name, argc, argv, [&](CLI::App& app) {
    app.description(description + " Prints the path of the best model.");
    app.footer(
        fmt::format("Example:\n  {} config.yaml --set training.epochs=10 output=runs/short", name));
    app.add_option("config", options.config,
                   "YAML file that names the data, the model and the output folder")
        ->required();
    app.add_flag("--resume", options.resume,
                 "Go on from the output folder's checkpoint, if it has one");
    app.add_option("--set", options.overrides, "Override config keys")->type_name("KEY=VALUE");
    options.common.add_to(app);
    app.callback([&] { run(options, train, launch); });
  });
  launch.finish(code);
  return code;
}

}  // namespace contactnet::app
