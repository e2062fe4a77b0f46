#include <contactnet/data/formats/structure_placement.hpp>
#include "tests/fuzz/fuzzing.hpp"

void contactnet::fuzz::read(std::string_view bytes) {
  allowing_refusal([&] {
    const Structure structure = parse_structure(bytes, "f");
    // A query near the chain's own sequence takes the alignment through its gaps.
    std::string query = own_sequence(structure.chains[0]);
    query.insert(query.size() / 3, "MKW");
    query.erase(2 * query.size() / 3, 2);
    const std::string name = "f";
    const Observer silent;
    require(native_of(place_structure(structure, "", Query::of_sequence(query), {silent, name}))
                .mapping.resolved > 0);
  });
}
