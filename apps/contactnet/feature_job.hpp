#pragma once

#include <CLI/CLI.hpp>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/map_output.hpp>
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

/// Work on an alignment, on one device, and the report when it is done.
class FeatureJob {
 public:
  FeatureJob(const FeatureFlags& flags, const Context& context, const Alignment& alignment);

  const Context& context() const { return context_; }
  const Alignment& alignment() const { return alignment_; }
  AlignmentFeatures& features() { return features_; }

  /// Throws InputError unless the feature fits in memory, and so do `least_bytes`.
  void require_room(Feature feature, int64_t least_bytes = 0) const;
  /// Writes an [L, L] matrix as a contact map; `meaning` says what its scores are.
  void write_map(const Tensor& matrix, const std::string& path, const std::string& meaning);
  /// For weights that are not the ones behind the usual Neff.
  void report_neff(double neff) { neff_ = neff; }
  /// Prints the summary, and warns if the alignment is shallow.
  void finish();

 private:
  const FeatureFlags& flags_;
  const Context& context_;
  const Alignment& alignment_;
  AlignmentFeatures features_;
  std::optional<double> neff_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

/// Reads the alignment, and runs `work` on the device that suits its costliest feature; with none,
/// on the one that suits a language model.
void run_feature_job(const FeatureFlags& flags, std::optional<Feature> costliest,
                     const std::function<void(FeatureJob&)>& work);

}  // namespace contactnet::app
