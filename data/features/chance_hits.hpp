#pragma once

#include <optional>

#include <contactnet/data/alignment.hpp>

namespace contactnet {

/// The alignment less the rows that a search may have found by chance: short ones that no chain of
/// significant matches links to the query. Absent if they are too few to matter.
std::optional<Alignment> without_chance_hits(const Alignment& alignment);

}  // namespace contactnet
