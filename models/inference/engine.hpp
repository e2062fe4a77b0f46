#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <contactnet/layers/plan.hpp>
#include <contactnet/models/inference/target.hpp>
#include <contactnet/models/model.hpp>

namespace contactnet {

/// A model compiled for a device: what Scorer and Refiner have in common. It computes whichever of
/// "confidence" and "contacts" the network has, which are probabilities [1, L, L, 1].
class Engine {
 public:
  Engine(Model model, ModelKind kind, const ContextOptions& options);

  const Model& model() const { return model_; }
  const Context& context() const { return context_; }
  std::string fingerprint() const;

  /// Throws InputError, with the figures, unless `feature_bytes` fit in memory, and then the
  /// network does. Returns the greater need, of which the caller already has `held_bytes`.
  int64_t require_room(int64_t length, int64_t feature_bytes, int64_t held_bytes = 0) const;

 private:
  friend class Job;

  Model model_;
  Context context_;
  std::vector<std::string> outputs_;
  DType type_;
  Plan plan_;
  /// Made when half precision first fails, which only happens to the job whose turn it is.
  mutable std::optional<Plan> exact_plan_;
  mutable std::mutex gpu_turn_;
};

/// One call's use of an engine. On a GPU, it waits for other threads' jobs to end.
class Job {
 public:
  using OwnInputs = std::function<NamedTensors(size_t)>;
  using Reader = std::function<void(size_t, const NamedTensors&)>;

  Job(const Engine& engine, int64_t length, int64_t feature_bytes, int64_t held_bytes = 0);

  /// Records the depth of the evidence, and warns if it is shallow.
  void set_evidence(int64_t depth, double neff);

  /// Runs the network on `count` cases, which all have the `shared` inputs, and gives each one's
  /// outputs to `read`. If half precision overflows, all are run and read again in float32.
  RunSummary run(NamedTensors shared, size_t count, const OwnInputs& own, const Reader& read);

 private:
  using Clock = std::chrono::steady_clock;

  bool try_plan(const Plan& plan, NamedTensors shared, size_t count, const OwnInputs& own,
                const Reader& read) const;
  double lap();

  const Engine& engine_;
  std::unique_lock<std::mutex> turn_;
  RunSummary summary_;
  Clock::time_point lap_start_;
};

}  // namespace contactnet
