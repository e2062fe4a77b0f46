#include "tests/support/programs.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

#include <contactnet/core/files.hpp>
#include "tests/support/paths.hpp"

namespace contactnet::test {
namespace fs = std::filesystem;

Outcome run_command(const fs::path& folder, const std::string& command) {
  const ScratchFolder streams;
  const std::string script = fmt::format(
      R"(cd "{0}" && PATH="{1}:$PATH" && ({2}) </dev/null >"{3}/out" 2>"{3}/err")", folder.string(),
      fs::read_symlink("/proc/self/exe").parent_path().string(), command, streams.path().string());
  const int status = std::system(script.c_str());  // NOLINT(bugprone-command-processor)
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(streams.path() / "out"),
          read_file(streams.path() / "err")};
}

}  // namespace contactnet::test
