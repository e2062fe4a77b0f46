#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace [[gnu::visibility("default")]] contactnet {

// For maps in memory. `name` stands for the map in messages. Each throws InputError.

/// The map of these pairs, whose positions may come in either order. The query needs a length.
ContactMap map_from_pairs(std::vector<Contact> pairs, const Query& query);

/// The map checked against a query and numbered along it, as a reader would have done. A structure
/// that has to be renumbered loses its own residue numbers.
ContactMap map_along(ContactMap map, const std::string& name, const Query& query,
                     const Observer& observer = {});

/// What a PDB or mmCIF file says of each of the map's positions, for ContactMap::residues.
std::vector<ModelResidue> residues_in_structure(const std::filesystem::path& structure,
                                                const ContactMap& map, const std::string& name,
                                                const NativeOptions& options = {});

}  // namespace contactnet
