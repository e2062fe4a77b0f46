#include <contactnet/train/run_folder.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

void require_no_earlier_run(const fs::path& folder, RunStart start) {
  const bool resumable =
      fs::exists(folder / checkpoint_file) || fs::exists(folder / properties_folder);
  if (resumable && start == RunStart::fresh) {
    throw InputError(folder.string(),
                     "holds an earlier run; go on with --resume, or choose another folder with "
                     "--set output=FOLDER");
  }
  for (const char* name : {model_file, metrics_file}) {
    if (!resumable && fs::exists(folder / name)) {
      throw InputError(
          folder.string(),
          fmt::format(
              "holds a {} but no checkpoint; choose another folder with --set output=FOLDER",
              name));
    }
  }
}

}  // namespace

RunFolderLock::RunFolderLock(const fs::path& folder, RunStart start) {
  require_no_earlier_run(folder, start);
  std::error_code failure;
  fs::create_directories(folder, failure);
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) {
    throw InputError(folder.string(), "cannot be the output folder: " +
                                          (failure ? failure.message() : std::strerror(errno)));
  }
  // Some cluster file systems have no locks, and runs must still work there.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(folder.string(), "another process is training in this folder");
  }
  remove_unfinished_files(folder);
}

RunFolderLock::~RunFolderLock() {
  close(descriptor_);
}

}  // namespace contactnet
