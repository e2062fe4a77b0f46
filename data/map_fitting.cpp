#include <contactnet/data/map_fitting.hpp>

#include <utility>

#include <contactnet/data/formats/map_numbering.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/selection.hpp>

namespace contactnet {

ContactMap map_from_pairs(std::vector<Contact> pairs, const Query& query) {
  if (query.length < 2) throw InputError("a map needs two positions or more");
  for (Contact& pair : pairs) {
    if (pair.i > pair.j) std::swap(pair.i, pair.j);
  }
  ContactMap map{.length = query.length,
                 .sequence = without_gap_signs(query.sequence),
                 .contacts = std::move(pairs),
                 .chains = query.chains};
  check_map(map, query);
  map.complete = has_one_score(map.contacts);
  return map;
}

ContactMap map_along(ContactMap map, const std::string& name, const Query& query,
                     const Observer& observer) {
  if (query.length > 0 && first_difference(map.sequence, map.length, query)) map.residues.clear();
  return fit_to_query(std::move(map), query, {observer, name});
}

std::vector<ModelResidue> residues_in_structure(const std::filesystem::path& structure,
                                                const ContactMap& map, const std::string& name,
                                                const NativeOptions& options) {
  if (map.sequence.empty()) {
    throw InputError(name, "it names no residues to find in --structure; give --msa or --sequence");
  }
  ContactMap model = read_contact_map(
      structure, {.query = query_of(map), .chain = options.chain, .observer = options.observer});
  if (model.residues.empty()) {
    throw InputError(structure.string(), "this is neither a PDB nor an mmCIF file");
  }
  return std::move(model.residues);
}

}  // namespace contactnet
