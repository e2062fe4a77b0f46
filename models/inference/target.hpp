#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/contact_map.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// One chain's inputs.
struct Target {
  Alignment alignment;
  std::vector<ContactMap> maps;
  /// A user's own profiles, laid out as ProfileKind says. Each may be absent.
  Tensor pssm;
  Tensor ss;
  Tensor acc;
  /// As Evidence takes it.
  std::string language_model;
};

/// Where they are. Any may be empty; the query comes from `msa`, or else from `sequence`, or else
/// from the first of `contacts`, which must then be a structure or hold its sequence.
struct TargetFiles {
  std::filesystem::path msa;
  std::vector<std::filesystem::path> contacts;
  std::filesystem::path pssm;
  std::filesystem::path ss;
  std::filesystem::path acc;
  /// What read_sequence takes.
  std::string sequence;

  /// Those that are given.
  std::vector<std::filesystem::path> paths() const;
};

/// For files that are ambiguous alone. The readers' queries and observers are filled in.
struct ReadOptions {
  AlignmentOptions alignment;
  MapOptions maps;
  /// As Evidence takes it, or "none". If empty, it is "esm2" for a target without an alignment.
  std::string language_model;
};

/// Reads the files, and checks each against the alignment's query. Throws InputError.
Target read_target(const TargetFiles& files, ReadOptions options = {},
                   const Observer& observer = {});

/// Reads maps of this query. Throws InputError, also for a map with no pair at min_separation.
std::vector<ContactMap> read_maps(const std::vector<std::filesystem::path>& files,
                                  const Query& query, const MapOptions& options,
                                  const Observer& observer);

/// What a result rests on, and what it cost.
struct RunSummary {
  int64_t length = 0;
  /// Unknown when a precision matrix stands in for the alignment.
  std::optional<int64_t> depth;
  std::optional<double> neff;
  /// The rows that remain, if some were left out as chance hits.
  struct Rows {
    int64_t depth = 0;
    double neff = 0;
  };
  std::optional<Rows> used;
  /// Empty if none was used.
  std::string language_model;
  std::string device;
  double feature_seconds = 0;
  double network_seconds = 0;
  /// The memory that the job was expected to need on that device.
  int64_t estimated_bytes = 0;

  int64_t chance_hits() const { return depth && used ? *depth - used->depth : 0; }
  /// The length, depth and Neff in words.
  std::string evidence() const;
  /// Says so if the alignment is too shallow to trust and no language model helps; otherwise empty.
  std::string caution() const;
};

}  // namespace contactnet
