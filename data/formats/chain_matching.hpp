#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/formats/text.hpp>
#include <contactnet/data/native_contacts.hpp>
#include <contactnet/data/structure.hpp>

namespace contactnet {

/// A chain laid along the query.
struct ChainMatch {
  const StructureChain* chain = nullptr;
  /// For each query position, an index into the chain's residues, or -1.
  std::vector<int> residue_at;
};

/// The chain with this id, or all of them if it is empty. Throws InputError.
std::span<const StructureChain> chains_named(const Structure& structure, const std::string& id,
                                             const FileObserver& observer);

/// The best of the chains by sequence alignment. Throws InputError if none is related to the query.
ChainMatch match_chains(std::span<const StructureChain> chains, std::string_view query,
                        const FileObserver& observer);

/// The chain's own sequence, for use where there is no query: its full one if the file gives it,
/// or else its residues with X for those that a break and a jump in the numbers show to be missing.
std::string own_sequence(const StructureChain& chain);

/// Labels and distances along the query.
NativeContacts native_of(const ChainMatch& match, std::string_view query);

/// Warns of a match that gives poor labels.
void report_match(const ChainMatch& match, const ChainMapping& mapping,
                  const FileObserver& observer);

}  // namespace contactnet
