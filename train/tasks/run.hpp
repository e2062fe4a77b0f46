#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <contactnet/train/config.hpp>
#include <contactnet/train/data/map_maker.hpp>
#include <contactnet/train/data/sampler.hpp>
#include <contactnet/train/run_folder.hpp>
#include <contactnet/train/trainer.hpp>

namespace contactnet {

/// The settings that the configs of all models have.
struct RunSettings {
  std::filesystem::path train;
  std::filesystem::path valid;
  std::filesystem::path cache;
  std::filesystem::path output;
  /// A model whose weights the run starts from, if any.
  std::filesystem::path start_from;
  TrainingSettings training;
  SamplingSettings sampling;
  float thinned_share = 0;
  int thinned_rows = 24;
  MapShares maps;
  std::vector<std::filesystem::path> refiners;
};

/// Reads the keys under `training` and `optimiser`, each name with `prefix` before it.
void read_training_settings(Config& config, const std::string& prefix, TrainingSettings& training,
                            SamplingSettings& sampling);

/// Reads `kernel` and `dilations`, likewise.
void read_kernel(Config& config, const std::string& prefix, int& kernel,
                 std::vector<int>& dilations);

/// Reads the common keys over `defaults`. Call it last: it refuses the keys that remain.
RunSettings read_run_settings(Config& config, RunSettings defaults);

/// `graph` with the weights of the settings' start_from model, all of whose layers it must have.
Graph with_starting_weights(Graph graph, const RunSettings& settings);

/// A training run: its claimed folder, its chains and their cached features.
class Run {
 public:
  Run(const Context& context, ProcessGroup& group, RunSettings settings, SettingValues identity,
      RunStart start);

  /// Computes those of these features that the cache lacks, for all chains.
  void prepare(const std::vector<CachedFeature>& features) const;

  const RunSettings& settings() const { return settings_; }
  /// The settings and a fingerprint of the data.
  const SettingValues& identity() const { return identity_; }
  const std::vector<Chain>& train() const { return train_; }
  const std::vector<Chain>& valid() const { return valid_; }
  const FeatureCache& cache() const { return *cache_; }
  const MapMaker& maps() const { return *maps_; }

 private:
  const Context& context_;
  RunSettings settings_;
  SettingValues identity_;
  std::optional<RunFolderLock> lock_;
  std::vector<Chain> train_;
  std::vector<Chain> valid_;
  std::optional<FeatureCache> cache_;
  std::optional<MapMaker> maps_;
};

}  // namespace contactnet
