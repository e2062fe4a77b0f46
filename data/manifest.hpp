#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/alignment.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// One target. Paths are resolved against the manifest's folder, and empty where it gives none.
struct ManifestRow {
  /// Unique, and safe as a file name.
  std::string id;
  std::filesystem::path msa;
  std::filesystem::path native;
  std::vector<std::filesystem::path> contacts;
  /// The native structure's chain; the best match if empty.
  std::string chain;

  /// Predicted profiles, which are inputs.
  std::filesystem::path pssm;
  std::filesystem::path ss;
  std::filesystem::path acc;

  /// Observed states, which are training targets and never inputs.
  std::filesystem::path ss_labels;
  std::filesystem::path acc_labels;

  /// Related targets share one; the id if none is given.
  std::string cluster;

  /// What read_sequence takes: letters, or the path of a FASTA file. Serves where there is no
  /// `msa`.
  std::string sequence;
};

/// Reads a table with a header, separated by tabs, commas or semicolons, whose columns are named
/// as the members above, or a FASTA file, whose records give `id` and `sequence`. Needs `id` and
/// the `required` columns, filled in every row; `sequence` may stand in for `msa`. Ignores unknown
/// columns, unless they look like a slip for a known one. Does not open the files it names. Throws
/// InputError.
std::vector<ManifestRow> read_manifest(const std::filesystem::path& path,
                                       const std::vector<std::string>& required = {"msa"});

/// The same from memory, as if the bytes lay at `path`.
std::vector<ManifestRow> parse_manifest(std::string_view bytes, const std::filesystem::path& path,
                                        std::vector<std::string> required = {"msa"});

/// The row's alignment, or else its sequence as one row. Throws InputError.
Alignment alignment_of(const ManifestRow& row, const AlignmentOptions& options = {});

}  // namespace contactnet
