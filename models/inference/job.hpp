#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

#include <contactnet/models/inference/engine.hpp>
#include <contactnet/models/inference/evidence.hpp>
#include <contactnet/models/inference/target.hpp>
#include <contactnet/models/inputs/inputs.hpp>

namespace contactnet {

/// One call's use of an engine. On a GPU, it waits for other threads' jobs to end. The constructors
/// throw InputError, with the figures, unless the features and the stages fit in memory. What the
/// evidence has kept is not counted.
class Job {
 public:
  /// The profiles that are not `given` are predicted.
  Job(const Engine& engine, const std::vector<Stage>& stages, Evidence& evidence,
      Profiles given = {});
  /// From a precision matrix, [1, L, L, 441] on the host.
  Job(const Engine& engine, const std::vector<Stage>& stages, Tensor precision);

  const Engine& engine() const { return engine_; }

  /// The features, with the profiles and the prior if the model reads them. The job must outlive
  /// it.
  QueryView view();

  /// Ends the timing of the features, unless the prior has.
  void begin_networks();
  RunSummary finish();

 private:
  using Clock = std::chrono::steady_clock;

  Job(const Engine& engine, int64_t length);
  double lap();

  const Engine& engine_;
  Profiles given_;
  /// The prior is held by the evidence, or else here.
  std::shared_ptr<const Prior> own_prior_;
  std::shared_ptr<const Prior>* prior_ = &own_prior_;
  std::unique_lock<std::mutex> turn_;
  std::unique_ptr<FeatureSource> features_;
  RunSummary summary_;
  Clock::time_point lap_start_;
  bool networks_began_ = false;
};

/// Throws InputError, with the figures, unless `feature_bytes` fit in memory, and then the stages
/// do. Returns the greater need, of which the caller already has `held_bytes`.
int64_t require_room(const Engine& engine, const std::vector<Stage>& stages, int64_t length,
                     int64_t feature_bytes, int64_t held_bytes = 0);

}  // namespace contactnet
