#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>
#include <string>

#include <contactnet/models/features/feature_job.hpp>
#include "apps/common/program.hpp"

namespace contactnet::app {

/// The flags of a command that turns an alignment into a file.
struct FeatureFlags {
  CommonOptions common;
  std::string msa;
  std::string sequence;
  std::string output;
  AlignmentOptions alignment;
  MapOutput writing;

  void add_to(CLI::App& command, const std::string& output_help);
  /// Throws InputError if `path` cannot be written, or is the alignment.
  void check_output(const std::string& path) const;
};

/// Reads the alignment, and gives it to run_feature_job.
void read_and_run(const FeatureFlags& flags, std::optional<Feature> costliest,
                  const std::function<void(FeatureJob&)>& work);

/// The same, and then prints the summary.
void run_feature_command(const FeatureFlags& flags, Feature costliest,
                         const std::function<void(FeatureJob&)>& work);

}  // namespace contactnet::app
