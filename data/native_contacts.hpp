#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/observer.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/query.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// In angstroms, between C-beta atoms (C-alpha for glycine).
inline constexpr float contact_distance = 8;

enum class PairLabel : uint8_t { apart, contact, unknown };

/// Query positions that follow a chain's residues one for one.
struct MatchedSegment {
  /// From 0, both included.
  int first = 0;
  int last = 0;
  /// As the structure numbers them, such as "184A".
  std::string first_residue;
  std::string last_residue;
  /// The structure's chain.
  std::string chain;
};

/// How a structure lies along the query.
struct ChainMapping {
  /// The structure's chain, or its two with a comma between.
  std::string chain;
  /// Query positions with coordinates, and those of them whose residues agree.
  int64_t resolved = 0;
  int64_t identical = 0;
  std::vector<MatchedSegment> segments;
};

/// The truth about a query's pairs.
struct NativeContacts {
  int64_t length = 0;
  /// length x length; unknown where a residue is unresolved.
  std::vector<PairLabel> labels;
  /// length x length, in angstroms, NaN where unknown. Empty if only a list of contacts was given.
  std::vector<float> distances;
  /// Has no segments if only a list of contacts was given.
  ChainMapping mapping;
  ChainLayout chains;

  PairLabel label(int64_t i, int64_t j) const { return labels[i * length + j]; }
};

struct NativeOptions {
  /// The author's chain id, or for a complex two, as in "A,B"; the best match if empty.
  std::string chain;
  Observer observer;
};

/// Reads a PDB or mmCIF file, whose chain is placed by aligning its sequence to the query's, or a
/// list of the true contacts, or their distances. Throws InputError, also if the query's sequence
/// is needed and unknown.
NativeContacts read_native(const std::filesystem::path& path, const Query& query,
                           const NativeOptions& options = {});

/// The same along a map's own sequence. If it has none, the chain is placed by its length or its
/// residue numbers, with a warning, and only where the map's pairs bear that out.
NativeContacts read_native(const std::filesystem::path& path, const ContactMap& map,
                           const NativeOptions& options = {});

/// The same from memory; `name` stands for the file in messages.
NativeContacts parse_native(std::string_view bytes, const std::string& name, const ContactMap& map,
                            const NativeOptions& options = {});

}  // namespace contactnet
