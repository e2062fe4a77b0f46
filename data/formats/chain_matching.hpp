#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/structure.hpp>

namespace contactnet {

/// One chain of a structure laid along one chain of the query.
struct ChainMatch {
  const StructureChain* chain = nullptr;
  /// For each of the query chain's positions, an index into the residues, or -1.
  std::vector<int> residue_at;
  int identical = 0;
  int conflicting = 0;

  double identity() const;
  /// 0 for an unrelated chain. A chain's own protein beats a relative that covers more.
  int merit() const;
};

/// By sequence alignment; residue numbers settle only what the letters leave open.
ChainMatch align_chain(const StructureChain& chain, std::string_view query);

/// Takes each residue's number, less `first_number`, for its position.
ChainMatch match_by_numbers(const StructureChain& chain, std::string_view query,
                            int64_t first_number);

/// The chain's own sequence, for use where there is no query: its full one if the file gives it,
/// or else its residues with X for those that a break and a jump in the numbers show to be missing.
std::string own_sequence(const StructureChain& chain);

}  // namespace contactnet
