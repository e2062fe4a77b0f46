#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <contactnet/kernels/device_choice.hpp>
#include <contactnet/models/inference/engine.hpp>
#include <contactnet/models/inference/evidence.hpp>

namespace contactnet {

/// A model on each device that a DeviceChoice may give a job to.
class Engines {
 public:
  Engines(Model model, const ContextOptions& options)
      : choice_(options), home_(std::move(model), choice_.home()) {}

  const Engine& home() const { return home_; }
  const Model& model() const { return home_.model(); }

  /// As DeviceChoice::run.
  void run(double core_seconds, const std::function<void(const Engine&)>& job) const;

  /// About how long one CPU core takes over the stages, if the last runs `cases` times.
  double core_seconds(const std::vector<Stage>& stages, int64_t length, size_t cases) const;
  /// The same with the features that they read.
  double core_seconds(const std::vector<Stage>& stages, const Evidence& evidence,
                      size_t cases) const;

 private:
  DeviceChoice choice_;
  Engine home_;
  mutable std::once_flag gpu_started_;
  mutable std::optional<Engine> on_gpu_;
};

}  // namespace contactnet
