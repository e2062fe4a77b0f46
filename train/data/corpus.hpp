#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/manifest.hpp>
#include <contactnet/data/native_contacts.hpp>
#include <contactnet/models/inputs/residues.hpp>

namespace contactnet {

/// A chain with its truth. The alignment stays on disk.
struct Chain {
  ManifestRow files;
  /// Of the alignment's content, after any thinning.
  std::string fingerprint;
  int64_t length = 0;
  /// If the file has more rows, this many are taken evenly from it.
  int64_t depth = 0;
  NativeContacts native;
  /// The manifest's maps.
  std::vector<ContactMap> maps;
  /// Observed states, [L, 3], if the manifest has them.
  Tensor secondary_structure;
  Tensor accessibility;
  /// For a thinned copy, the position of the whole chain in the same list.
  std::optional<size_t> original;
  /// Whether the run computes a language model's features for it.
  bool with_language = false;

  bool has_alignment() const { return depth > 1 || original; }
};

/// Reads and checks every file that the manifests name, so that a bad one stops a run at its start.
std::vector<Chain> load_chains(const std::vector<std::filesystem::path>& manifests,
                               const Observer& observer);

/// Adds copies of this share of the chains with 1 to `most_rows` rows. Without them a model never
/// learns how little such an alignment tells.
void add_thinned_copies(std::vector<Chain>& chains, float share, int most_rows, int64_t seed);

/// Throws InputError if the file no longer holds what load_chains saw.
Alignment reread_alignment(const Chain& chain);

/// The truth about these residues, which divide into `chains`.
NativeContacts select_truth(const NativeContacts& native, const Residues& residues,
                            const ChainLayout& chains);

/// Changes if any pair's label or distance does.
std::string fingerprint_of(const NativeContacts& native);

/// Changes if any chain's alignment, truth or maps do.
std::string fingerprint_of(const std::vector<Chain>& chains);

}  // namespace contactnet
