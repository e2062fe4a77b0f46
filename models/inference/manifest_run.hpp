#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <contactnet/data/manifest.hpp>
#include <contactnet/models/inference/manifest_jobs.hpp>

namespace contactnet {

/// One target's result.
struct ManifestProduct {
  /// The task's columns: one tab-separated line or more.
  std::vector<std::string> lines;
  /// Writes the output. It is called on another thread.
  std::function<void(const std::filesystem::path&)> write;
};

/// What a manifest run does with each target.
struct ManifestTask {
  /// Stands for the model and the options: a result made under another is made again.
  std::string fingerprint;
  std::string extension;
  /// The summary's columns between `status` and `message`.
  std::vector<std::string> columns;
  std::function<TargetFiles(const ManifestRow&)> inputs;
  std::function<ManifestProduct(const ManifestRow&, const TargetFiles&, const Target&)> process;
};

/// A file's path from the manifest's folder, which stays the same wherever a run is started.
std::filesystem::path name_in_manifest(const std::filesystem::path& file,
                                       const ManifestOptions& options);

/// While a target is processed, the next is read and the one before is stored. The observer is
/// called from this thread alone.
ManifestSummary run_manifest(const std::vector<ManifestRow>& rows, const ManifestOptions& options,
                             const ManifestTask& task, const Observer& observer);

}  // namespace contactnet
