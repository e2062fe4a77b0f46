#include <cmath>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/contact_map.hpp>
#include "tests/fuzz/fuzzing.hpp"

void contactnet::fuzz::read(std::string_view bytes) {
  static const Query query = query_of(parse_alignment(">q/5-16\nMKWd--EFHILNPQ\n", "q"));
  static const Query complex = query_of(read_sequence("MKWDEFH:ILNPQ"));
  for (const MapOptions& options :
       {MapOptions{}, MapOptions{query}, MapOptions{Query::of_length(12), 0, "A"},
        MapOptions{complex}, MapOptions{.columns = "2,3,4-5", .values = Values::distances},
        MapOptions{.chain = "B,A", .values = Values::ranks}}) {
    allowing_refusal([&] {
      const ContactMap map = parse_contact_map(bytes, "f", options);
      require(options.query.length == 0 || map.length == options.query.length);
      require(map.sequence.empty() || std::ssize(map.sequence) == map.length);
      require(map.distances.empty() || std::ssize(map.distances) == map.length * map.length);
      for (const auto& [i, j, score] : map.contacts) {
        require(0 <= i && i < j && j < map.length && std::isfinite(score));
      }
    });
  }
}
