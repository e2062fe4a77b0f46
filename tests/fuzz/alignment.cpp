#include <algorithm>

#include <contactnet/data/alignment.hpp>
#include "tests/fuzz/fuzzing.hpp"

void contactnet::fuzz::read(std::string_view bytes) {
  for (const AlignmentOptions& options :
       {AlignmentOptions{}, AlignmentOptions{.chain = "B", .query_gaps = QueryGaps::keep},
        AlignmentOptions{.query_name = "a"}}) {
    allowing_refusal([&] {
      const Alignment alignment = parse_alignment(bytes, "f", options);
      require(alignment.depth() > 0 &&
              alignment.depth() * alignment.length() == std::ssize(alignment.states));
      require(std::ranges::max(alignment.states) < state_count);
    });
  }
}
