#pragma once

#include <filesystem>
#include <string>

namespace contactnet::test {

struct Outcome {
  int exit_code = 0;
  std::string out;
  std::string err;
};

/// Runs a shell command in `folder`, with the project's programs first on the PATH.
Outcome run_command(const std::filesystem::path& folder, const std::string& command);

}  // namespace contactnet::test
