#pragma once

#include <string_view>
#include <vector>

namespace contactnet {

/// Aligns a chain's resolved residues to the query: for each query position an index into the
/// chain, or -1, which all are if the two are not related. The alignment is local, so that tags and
/// fusion partners stay out, and a gap opens for nothing before a residue that `breaks` marks.
std::vector<int> align_to_query(std::string_view chain, const std::vector<bool>& breaks,
                                std::string_view query);

/// Whether two sequences are equally long and, position by position, more alike than chance allows.
bool related_one_for_one(std::string_view a, std::string_view b);

}  // namespace contactnet
