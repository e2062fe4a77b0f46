#pragma once

#include <filesystem>

namespace [[gnu::visibility("default")]] contactnet {

enum class RunStart { fresh, resume };

/// Claims a run's output folder while it lives. Throws InputError if another process is using the
/// folder, or if a fresh run would overwrite an earlier one's files.
class RunFolderLock {
 public:
  RunFolderLock(const std::filesystem::path& folder, RunStart start);
  RunFolderLock(const RunFolderLock&) = delete;
  RunFolderLock& operator=(const RunFolderLock&) = delete;
  ~RunFolderLock();

 private:
  int descriptor_;
};

// The files in a run's folder.
inline constexpr const char* model_file = "model.h5";
inline constexpr const char* checkpoint_file = "checkpoint.h5";
inline constexpr const char* metrics_file = "metrics.tsv";
/// RCMPM's property network is trained first, in this folder inside the run's.
inline constexpr const char* properties_folder = "properties";

}  // namespace contactnet
