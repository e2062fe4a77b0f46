#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <contactnet/data/plot.hpp>
#include <contactnet/models/inference/manifest_jobs.hpp>
#include "apps/common/program.hpp"

namespace contactnet::app {

/// What `score` and `refine` both take.
struct Arguments {
  CommonOptions common;
  TargetFiles files;
  ReadOptions reading;
  std::filesystem::path model;
  std::filesystem::path output;
  std::filesystem::path plot;
  std::filesystem::path native;
  std::string chain;
  std::filesystem::path manifest;
  Shard shard;

  /// Adds --model, --plot, --native, --chain, --manifest, --shard and the common flags.
  /// Call it last: `single_target` are the command's own options that --manifest excludes.
  void add_to(CLI::App& command, std::vector<CLI::Option*> single_target);

  /// Refuses, before any work, an output or picture that cannot be written or is an input.
  void check_outputs(std::vector<std::filesystem::path> more_inputs,
                     const std::filesystem::path& more_output = {}) const;
  /// Whole lines, on standard output unless a file is being written there.
  void print(const std::string& report, const std::filesystem::path& more_output = {}) const;
  Model load(ModelKind kind) const;
  ManifestOptions manifest_options() const;
  /// Has no length without --native.
  NativeContacts read_truth(const Query& query) const;
  /// Prints the counts, and throws if any target failed.
  void conclude(const ManifestSummary& summary) const;
};

}  // namespace contactnet::app
