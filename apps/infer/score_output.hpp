#pragma once

#include <filesystem>
#include <string>

#include <contactnet/data/map_output.hpp>
#include "apps/infer/arguments.hpp"

namespace contactnet::app {

struct ScoreArguments : Arguments {
  std::filesystem::path precision;
  std::string target;
  std::string author;
  std::string format;
  PairSelection selection;
};

/// Refuses, before any work, an -o whose format cannot be written or is not that of --format.
void check_score_output(const ScoreArguments& arguments);

/// The report, and the files that -o and --plot ask for. `truth` may have no length.
void write_scores(const ScoreArguments& arguments, const ScoreResult& result, const Target& target,
                  const NativeContacts& truth);

}  // namespace contactnet::app
