#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include <contactnet/models/inference/refiner.hpp>
#include <contactnet/models/inference/scorer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Every `count`th target of a manifest, starting with number `index`. Both count from 1.
struct Shard {
  int64_t index = 1;
  int64_t count = 1;
};

struct ManifestOptions {
  std::filesystem::path manifest;
  /// Made if absent. Shards may share it.
  std::filesystem::path folder;
  Shard shard;
  ReadOptions reading;
};

struct ManifestSummary {
  int64_t done = 0;
  /// Finished by an earlier run with the same inputs, model and options.
  int64_t skipped = 0;
  int64_t failed = 0;
  /// Those of the failures that were the input's fault.
  int64_t refused = 0;
  /// A tab-separated table of every target's outcome.
  std::filesystem::path table;
};

// These two write one file for each target, named by its id. A target that fails is reported to the
// observer and in the table, and the rest go on.

/// Writes ID.json.
ManifestSummary score_manifest(const Scorer& scorer, const ManifestOptions& job,
                               const PairSelection& selection = {});

/// Writes ID.rr, or the format that `writing` names; a submission's target is the id unless one is
/// given. Of several maps in a row, the first is the rough map. With a scorer, the table gives
/// each result's expected figures.
ManifestSummary refine_manifest(const Refiner& refiner, const ManifestOptions& job,
                                const MapOutput& writing = {}, const Scorer* scorer = nullptr);

}  // namespace contactnet
