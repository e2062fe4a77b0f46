#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <contactnet/train/config.hpp>
#include <contactnet/train/data/map_maker.hpp>
#include <contactnet/train/data/sampler.hpp>
#include <contactnet/train/run_folder.hpp>
#include <contactnet/train/tasks/starting_model.hpp>
#include <contactnet/train/trainer.hpp>

namespace contactnet {

struct LanguageSettings {
  /// As LanguageModel takes it, or "none".
  std::string model = "none";
  /// How often an example has its features: of a chain with an alignment, and of a lone sequence.
  float alignment_share = 0.5F;
  float sequence_share = 0.9F;
  /// Features are costly for long chains, so only this share of the longer lone sequences get them.
  int longest = max_length;
  float longer_share = 0;
};

/// The settings that the configs of all models have.
struct RunSettings {
  std::vector<std::filesystem::path> train;
  std::vector<std::filesystem::path> valid;
  std::filesystem::path cache;
  std::filesystem::path output;
  StartingModel start;
  TrainingSettings training;
  SamplingSettings sampling;
  float thinned_share = 0;
  int thinned_rows = 24;
  MapShares maps;
  std::vector<std::filesystem::path> refiners;
  /// Whether the model is of an extended design, which alone reads a language model.
  bool extended = false;
  LanguageSettings language;
};

/// Reads the keys under `training` and `optimiser`, each name with `prefix` before it.
void read_training_settings(Config& config, const std::string& prefix, TrainingSettings& training,
                            SamplingSettings& sampling);

/// Reads `kernel` and `dilations`, likewise.
void read_kernel(Config& config, const std::string& prefix, int& kernel,
                 std::vector<int>& dilations);

/// Reads the common keys over `defaults`. Call it last: it refuses the keys that remain.
RunSettings read_run_settings(Config& config, RunSettings defaults);

/// A training run: its claimed folder, its chains and their cached features.
class Run {
 public:
  Run(const Context& context, ProcessGroup& group, RunSettings settings, SettingValues identity,
      RunStart start);

  /// Computes those of these features that the cache lacks, for all chains.
  void prepare(const std::vector<CachedFeature>& features) const;
  /// The same for those that a graph reads of an alignment.
  void prepare(const Graph& graph) const;

  const RunSettings& settings() const { return settings_; }
  /// The settings and a fingerprint of the data.
  const SettingValues& identity() const { return identity_; }
  const std::vector<Chain>& train() const { return train_; }
  const std::vector<Chain>& valid() const { return valid_; }
  const FeatureCache& cache() const { return *cache_; }
  const MapMaker& maps() const { return *maps_; }
  /// The model that the run starts from, if any.
  const std::optional<Model>& start() const { return start_; }
  /// `graph` with the weights of the starting model's graph of this name, all of whose layers it
  /// must have.
  Graph with_starting_weights(Graph graph, std::string_view name = main_graph) const;

 private:
  const Context& context_;
  RunSettings settings_;
  SettingValues identity_;
  std::optional<RunFolderLock> lock_;
  std::vector<Chain> train_;
  std::vector<Chain> valid_;
  std::optional<FeatureCache> cache_;
  std::optional<MapMaker> maps_;
  std::optional<Model> start_;
};

}  // namespace contactnet
