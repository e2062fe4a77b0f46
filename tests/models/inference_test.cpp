#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <future>

#include <contactnet/contactnet.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/models.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

const ContextOptions on_cpu{.device = "cpu"};

Alignment family() {
  return parse_alignment("ACDEFGHIKLMN\nACDEFGHIKLMW\nWCDQFGHIRLMN\nAC-QYGHVRLAN\n", "family");
}

const ContactMap sparse_map{12, "", {{0, 6, 0.9F}, {0, 1, 5}, {2, 11, 0.7F}, {1, 9, 0.8F}}};
const ContactMap other_map{12, "", {{0, 11, 1}, {3, 10, 2}}};

/// Makes the transparent model give these probabilities, and nearly none elsewhere.
Tensor precision_for(const std::vector<Contact>& probabilities) {
  Tensor precision = Tensor::filled({1, 12, 12, 441}, -30);
  for (const auto& [i, j, p] : probabilities) {
    precision.values()[(i * 12 + j) * 441] = std::log(p / (1 - p));
    precision.values()[(j * 12 + i) * 441] = std::log(p / (1 - p));
  }
  return precision;
}

Model small_rrqnet(RrqnetDesign design) {
  Model model{.network = build_rrqnet({design, 8, 1, 1})};
  model.network.initialise(3);
  return model;
}

}  // namespace

TEST_CASE("a map's figures follow from its pairs' confidences", "[device]") {
  const Scorer scorer(test::transparent_rrqnet(), {.device = test::each_device().device_name()});
  const auto near = [](double value) { return Approx(value).margin(2e-3); };
  // (4, 10) and (5, 11) are outside the map, and (3, 5) is too close to count.
  const Tensor precision = precision_for(
      {{0, 6, 0.9F}, {1, 9, 0.2F}, {2, 11, 0.7F}, {4, 10, 0.8F}, {5, 11, 0.4F}, {3, 5, 0.9F}});

  const ScoreResult result = scorer.score(precision, std::vector{sparse_map});
  CHECK_FALSE(result.run.depth);
  const MapScore& map = result.maps.at(0);
  REQUIRE(map.contacts.size() == 3);
  CHECK(map.contacts[1].j == 9);
  CHECK(map.contacts[1].score == near(0.2));
  CHECK(map.score == 2.0 / 12);
  CHECK(map.expected_precision == near(1.8 / 3));
  CHECK(*map.expected_recall == near(1.8 / 3.0));
  CHECK(*map.expected_f1 == near(3.6 / 6));
  REQUIRE(map.missed.size() == 1);
  CHECK(map.missed[0].i == 4);

  const MapScore top_two =
      scorer.score(precision, std::vector{sparse_map}, {ListSize::pairs(2)}).maps.at(0);
  CHECK(top_two.score == 0.5);
  CHECK(top_two.expected_precision == near(1.1 / 2));
  CHECK(*top_two.expected_recall == near(1.1 / 3.0));
  CHECK(*top_two.expected_f1 == near(2.2 / 5));
  CHECK(scorer.score(precision, std::vector{sparse_map}, {ListSize::all()}).maps[0].score ==
        2.0 / 3);
}

TEST_CASE("a confidence is the mean of both triangles") {
  const Tensor precision = precision_for({{0, 11, 0.8F}});
  precision.values()[11 * 441] = 0;
  const Scorer scorer(test::transparent_rrqnet(), on_cpu);
  CHECK(scorer.score(precision, std::vector{other_map}).maps[0].contacts[1].score == Approx(0.65));
}

TEST_CASE("a model that overflows half precision still gives the right answer", "[device]") {
  const Scorer scorer(test::transparent_rrqnet(1e6), {.device = test::each_device().device_name()});
  const Tensor precision = Tensor::zeros({1, 12, 12, 441});
  precision.values()[11 * 441] = precision.values()[11 * 12 * 441] = 1e-6F;
  CHECK(scorer.score(precision, std::vector{other_map}).maps[0].contacts[1].score ==
        Approx(0.7310586).margin(1e-3));
}

TEST_CASE("maps scored together, alone or from several threads get the same figures", "[device]") {
  const auto design = GENERATE(RrqnetDesign::paper, RrqnetDesign::compact);
  const Scorer scorer(small_rrqnet(design), {.device = test::each_device().device_name()});
  const Alignment alignment = family();
  const std::vector maps{sparse_map, other_map};
  const ScoreResult together = scorer.score(alignment, maps);
  CHECK(together.run.depth == 4);
  CHECK(together.run.neff == Approx(3));
  CHECK(together.maps[0].expected_recall.has_value() == (design == RrqnetDesign::compact));

  std::vector<std::future<ScoreResult>> alone(4);
  for (size_t k = 0; k < alone.size(); ++k) {
    alone[k] = std::async(std::launch::async,
                          [&, k] { return scorer.score(alignment, std::vector{maps[k % 2]}); });
  }
  for (size_t k = 0; k < alone.size(); ++k) {
    CHECK(alone[k].get().maps[0].expected_precision ==
          Approx(together.maps[k % 2].expected_precision).epsilon(1e-4));
  }
}

TEST_CASE("a cancelled call leaves the scorer usable") {
  int calls_left = GENERATE(0, 1, 4);
  ContextOptions options = on_cpu;
  options.observer.on_progress = [&](const Progress&) { return calls_left-- != 0; };
  const Scorer scorer(small_rrqnet(RrqnetDesign::paper), options);
  CHECK_THROWS_AS(scorer.score(family(), std::vector{sparse_map}), Cancelled);
  CHECK(scorer.score(family(), std::vector{sparse_map}).maps[0].contacts.size() == 3);
}

TEST_CASE("the scorer refuses what it cannot score") {
  const Scorer scorer(test::transparent_rrqnet(), on_cpu);
  const auto score = [&](const ContactMap& map) { scorer.score(family(), std::vector{map}); };
  CHECK_THROWS_WITH(score({12, "", {{0, 12, 1}}}), ContainsSubstring("(0, 12)"));
  CHECK_THROWS_WITH(score({12, "ACDEFGHIKLMW", {{0, 7, 1}}}),
                    ContainsSubstring("another sequence"));
  CHECK_THROWS_WITH(score({12, "", {{0, 5, 1}}}), ContainsSubstring("no pair that is 6 or more"));
  CHECK_THROWS_AS(scorer.score(Alignment(), std::vector{sparse_map}), InputError);
  CHECK_THROWS_WITH(scorer.score(Tensor::zeros({441, 12, 12}), std::vector{sparse_map}),
                    ContainsSubstring("[1, L, L, 441]"));
  CHECK_THROWS_WITH(scorer.score(Tensor::filled({1, 12, 12, 441}, NAN), std::vector{sparse_map}),
                    ContainsSubstring("not finite"));
  CHECK_THROWS_WITH(Scorer(test::tiny_rcmpm(), on_cpu), ContainsSubstring("needs an rrqnet"));

  Model unbounded = test::transparent_rrqnet();
  unbounded.network.mark_output("confidence", 2);
  CHECK_THROWS_WITH(Scorer(unbounded, on_cpu).score(precision_for({}), std::vector{sparse_map}),
                    ContainsSubstring("not a probability"));
}

TEST_CASE("refining gives every pair a probability, and heeds each hint", "[device]") {
  const Refiner refiner(test::tiny_rcmpm(), {.device = test::each_device().device_name()});
  const Alignment alignment = family();
  const RefineResult plain = refiner.refine(alignment);
  CHECK(plain.refined.sequence == alignment.query);
  CHECK(plain.refined.contacts.size() == 66);
  CHECK(plain.rough.contacts.size() == 21);
  CHECK_THAT(plain.run.caution(), ContainsSubstring("depth 4, Neff 3.0"));

  const Tensor first_state = Tensor::zeros({12, 3});
  for (int i = 0; i < 12; ++i) first_state.values()[3 * i] = 1;
  const std::vector<RefinementHints> all_hints{{.rough = sparse_map},
                                               {.pssm = Tensor::filled({12, 20}, 3)},
                                               {.secondary_structure = first_state},
                                               {.accessibility = first_state}};
  for (const RefinementHints& hints : all_hints) {
    CHECK(refiner.refine(alignment, hints).refined.contacts != plain.refined.contacts);
  }
  CHECK_THROWS_WITH(refiner.refine(alignment, {.pssm = Tensor::zeros({11, 20})}),
                    ContainsSubstring("PSSM must be [12, 20]"));
}

TEST_CASE("the shipped weights rank the example's refined map first, and its mirror image last") {
  const Target ras = read_target({test::source_path("data/example/ras.a2m"),
                                  {test::source_path("data/example/ras.freecontact")}});
  ContactMap mirrored{.length = 161};
  for (const auto& [i, j, score] : ras.maps[0].contacts) {
    mirrored.contacts.push_back({160 - j, 160 - i, score});
  }
  const ContactMap refined = Refiner(on_cpu).refine(ras).refined;
  const ScoreResult result =
      Scorer(on_cpu).score(ras.alignment, std::vector{ras.maps[0], mirrored, refined});
  CHECK(ranking(result) == std::vector<size_t>{2, 0, 1});
}

TEST_CASE("the shipped weights give their known figures for the example") {
  const Target ras = read_target({test::source_path("data/example/ras.a2m"),
                                  {test::source_path("data/example/ras.freecontact")}});
  const auto near = [](double value) { return Approx(value).margin(1e-3); };
  const Tensor chances = matrix_from_map(Refiner(on_cpu).refine(ras.alignment).refined);
  for (const auto& [i, j, chance] : std::vector<Contact>{{0, 48, 0.7920F},
                                                         {3, 50, 0.9442F},
                                                         {10, 80, 0.0100F},
                                                         {20, 35, 0.2361F},
                                                         {77, 110, 0.9980F}})
    CHECK(chances.values()[i * 161 + j] == near(chance));
  const MapScore map = Scorer(on_cpu).score(ras).maps.at(0);
  CHECK(map.expected_precision == near(0.3942));
  CHECK(map.expected_recall.value() == near(0.1850));
}

TEST_CASE("a lone sequence of any length can be refined") {
  const std::string query = GENERATE("M", "MK", "MKVLEWF", "MKVLEWFHIPQRSDEKL");
  const Refiner refiner(test::tiny_rcmpm(), on_cpu);
  const RefineResult result = refiner.refine(parse_alignment(">q\n" + query + "\n", "lone"));
  CHECK(result.refined.contacts.size() == query.size() * (query.size() - 1) / 2);
  CHECK_THAT(result.run.caution(), ContainsSubstring("little evidence"));
}

}  // namespace contactnet
