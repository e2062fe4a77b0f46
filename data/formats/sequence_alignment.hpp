#pragma once

#include <string_view>
#include <vector>

namespace contactnet {

struct PairAlignment {
  /// For each query position, an index into the other sequence, or -1.
  std::vector<int> index_at;
  /// Whether unrelated sequences would hardly ever score as well.
  bool significant = false;
};

/// Aligns a chain's resolved residues to the query. The alignment is local, so that tags and fusion
/// partners stay out, and a gap opens for nothing before a residue that `breaks` marks.
PairAlignment align_to_query(std::string_view chain, const std::vector<bool>& breaks,
                             std::string_view query);

}  // namespace contactnet
