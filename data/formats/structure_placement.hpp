#pragma once

#include <string>
#include <vector>

#include <contactnet/data/formats/chain_matching.hpp>
#include <contactnet/data/formats/text.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {

// Each of these throws InputError. `ids` are the author's, with a comma between two; if there are
// none, any chain may be taken.

/// A structure along the query: one match for each of the query's chains.
using PlacedStructure = std::vector<ChainMatch>;

std::vector<const StructureChain*> chains_named(const Structure& structure, const std::string& ids,
                                                const FileObserver& observer);

/// The named chains, or else the first copy of each different one.
std::vector<const StructureChain*> own_chains(const Structure& structure, const std::string& ids,
                                              const FileObserver& observer);

/// The query that one chain or two are.
Query query_of(const std::vector<const StructureChain*>& chains);

/// The best-matching chains. Of the copies in a complex, it takes those that touch most.
PlacedStructure place_structure(const Structure& structure, const std::string& ids,
                                const Query& query, const FileObserver& observer);

/// Labels and distances along the query.
NativeContacts native_of(const PlacedStructure& placed);

/// Warns of a match that gives poor labels.
void report_placement(const PlacedStructure& placed, const FileObserver& observer);

/// The structure's contacts along the options' query, or else along its own sequence.
ContactMap map_from_structure(const Structure& structure, const MapOptions& options,
                              const FileObserver& observer);

}  // namespace contactnet
