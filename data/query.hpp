#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <contactnet/data/chain_layout.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// The longest chain that the readers accept as a query.
inline constexpr int64_t max_length = 2500;

/// A way, other than by residues, in which a program run on the alignment may have counted.
struct Numbering {
  /// Such as "the alignment's columns".
  std::string name;
  /// The query position of each thing counted, or -1 if it has none.
  std::vector<int> positions;
};

/// What is known of the chain or complex that a file should describe. Readers check and renumber
/// against it.
struct Query {
  /// Upper case; empty if unknown. X and - stand for unknown residues.
  std::string sequence;
  /// 0 if unknown.
  int64_t length = 0;
  /// The number of the first residue in its full protein, from a name such as RASH_HUMAN/5-165.
  int first_number = 1;
  std::vector<Numbering> other_numberings;
  ChainLayout chains;

  static Query of_sequence(const std::string& letters) { return {letters, std::ssize(letters)}; }
  static Query of_length(int64_t residues) { return {"", residues}; }
};

}  // namespace contactnet
