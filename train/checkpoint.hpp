#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>

#include <contactnet/core/tensor.hpp>
#include <contactnet/train/config.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// How far a run has come.
struct TrainingPosition {
  /// Finished epochs, and finished steps of the next.
  int64_t epoch = 0;
  int64_t step = 0;
  /// Summed over those steps.
  double loss = 0;
  double seconds = 0;
  double best_loss = std::numeric_limits<double>::infinity();
  /// The metrics log so far.
  std::string log;
};

/// All that a run needs to go on exactly as it would have.
struct Checkpoint {
  /// What the run must not change when it is resumed.
  SettingValues settings;
  TrainingPosition position;
  /// Flat host arrays, laid out like Network::parameters or Network::statistics.
  NamedTensors arrays;
};

/// Whole or not at all.
void save_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& path);

/// Throws InputError for a damaged or newer file.
Checkpoint load_checkpoint(const std::filesystem::path& path);

}  // namespace contactnet
