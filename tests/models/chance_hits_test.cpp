#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <contactnet/contactnet.hpp>
#include <contactnet/core/random.hpp>
#include <contactnet/data/features/chance_hits.hpp>
#include "tests/support/models.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;

const ContextOptions on_cpu{.device = "cpu"};

std::string mutated(std::string row, float share, Random& random) {
  for (char& letter : row) {
    if (letter != '-' && random.chance(share)) letter = state_letters[random.integer(1, 20)];
  }
  return row;
}

std::string any_sequence(size_t length, Random& random) {
  return mutated(std::string(length, 'A'), 1, random);
}

std::string piece_of(const std::string& row, size_t first, size_t size) {
  return std::string(row.size(), '-').replace(first, size, row, first, size);
}

/// Short rows, each with about a quarter of the query's residues.
std::string chance_hits(const std::string& query, int count, Random& random) {
  std::string rows;
  for (int k = 0; k < count; ++k) {
    const int64_t size = random.integer(15, 35);
    const int64_t first = random.integer(0, std::ssize(query) - size);
    rows += mutated(piece_of(query, first, size), 0.8F, random) + "\n";
  }
  return rows;
}

std::string relatives(const std::string& row, int count, Random& random) {
  std::string rows;
  for (int k = 0; k < count; ++k) rows += mutated(row, 0.25F, random) + "\n";
  return rows;
}

}  // namespace

TEST_CASE("chance hits and a foreign family are left out, and nothing else is", "[features]") {
  Random random{GENERATE(1, 2, 3)};
  const std::string query = any_sequence(140, random);
  std::string wanted = query + "\n" + relatives(query, 5, random);
  // A domain's hits, of which the last are linked to the query only through the others.
  std::string domain = piece_of(query, 60, 80);
  for (int step = 0; step < 5; ++step) {
    wanted += relatives(domain, 5, random);
    domain = mutated(domain, 0.25F, random);
  }
  // A whole row stays, however unlike.
  wanted += any_sequence(140, random) + "\n";
  const Alignment clean = parse_alignment(wanted, "clean");
  CHECK(!without_chance_hits(clean));
  CHECK(!without_chance_hits(parse_alignment(wanted + chance_hits(query, 1, random), "one")));
  const std::string remote = any_sequence(140, random);
  const std::string branch =
      relatives(remote, 10, random) + relatives(piece_of(remote, 0, 70), 10, random);
  CHECK(!without_chance_hits(parse_alignment(wanted + branch, "two branches")));

  const std::string foreign = relatives(piece_of(any_sequence(140, random), 20, 70), 30, random);
  const std::optional<Alignment> sifted = without_chance_hits(
      parse_alignment(wanted + chance_hits(query, 200, random) + foreign, "loose"));
  CHECK(std::ranges::equal(sifted.value_or(Alignment()).states, clean.states));
}

TEST_CASE("chance hits change no map of an extended design, and the summary counts them") {
  Random random{4};
  const std::string query = any_sequence(60, random);
  const std::string rows = query + "\n" + relatives(query, GENERATE(0, 12), random);
  const Alignment clean = parse_alignment(rows, "clean");
  const Alignment loose = parse_alignment(rows + chance_hits(query, 80, random), "loose");
  const Refiner refiner(test::tiny_two_pass_rcmpm(), on_cpu);
  const RefineResult result = refiner.refine(loose);
  CHECK(result.refined.contacts == refiner.refine(clean).refined.contacts);
  CHECK(result.run.depth == loose.depth());
  CHECK(result.run.chance_hits() == 80);
  CHECK_THAT(result.run.evidence(), ContainsSubstring("without 80 chance hits"));
  CHECK_THAT(result.run.caution(), ContainsSubstring("little evidence"));

  // The paper's design reads every row.
  const Refiner paper(test::tiny_rcmpm(), on_cpu);
  const RefineResult of_all = paper.refine(loose);
  CHECK(of_all.run.chance_hits() == 0);
  CHECK(!std::ranges::equal(of_all.secondary_structure.values(),
                            paper.refine(clean).secondary_structure.values()));
}

}  // namespace contactnet
