#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <numeric>

#include <contactnet/contactnet.hpp>
#include <contactnet/models/inference/verdict.hpp>
#include "tests/support/alignments.hpp"
#include "tests/support/language.hpp"
#include "tests/support/models.hpp"

namespace contactnet {
namespace {

/// Counts the networks' runs.
struct Passes {
  Passes() {
    options.observer.on_progress = [this](const Progress& progress) {
      count += progress.stage == "network" && progress.done == progress.total ? 1 : 0;
      return true;
    };
  }

  /// Returns the expected F1, and leaves the call's passes in `count`.
  double score(Evidence& evidence, const ContactMap& map) {
    count = 0;
    const Scorer scorer(test::tiny_extended_rrqnet(), options);
    return scorer.score(evidence, {&map, 1}).maps[0].expected_f1.value();
  }

  ContextOptions options{.device = "cpu"};
  int count = 0;
  Random random{1};
  Alignment alignment = test::random_family(23, 40, random);
};

}  // namespace

TEST_CASE_METHOD(Passes, "a scorer starts from the refiner's pass only if it would give the same",
                 "[evidence]") {
  Model model = test::tiny_two_pass_rcmpm();
  const ContactMap map = Refiner(model, options).refine(alignment).refined;
  Evidence fresh(alignment);
  const double alone = score(fresh, map);
  const int all_passes = count;
  Evidence evidence(alignment);
  int saved = 0;

  SECTION("the same weights") {
    const RefineResult result =
        Refiner(model, options).refine(evidence, {}, Prediction::distances_too);
    const auto bins = result.distances.values().first(37);
    CHECK(std::abs(std::reduce(bins.begin(), bins.end()) - 1) < 1e-5);
    saved = 1;
  }
  SECTION("an earlier scoring") {
    score(evidence, map);
    saved = 1;
  }
  SECTION("a rough map") {
    Refiner(model, options).refine(evidence, {.rough = map});
    saved = 1;
  }
  SECTION("a profile") {
    Refiner(model, options).refine(evidence, {.accessibility = Tensor::filled({23, 3}, 0.3F)});
  }
  SECTION("other weights") {
    const Node& entry = model.parts[property_part].nodes().at(1);
    entry.weights.at(0).values()[0] += 1;
    Refiner(model, options).refine(evidence);
  }
  CHECK(score(evidence, map) == alone);
  CHECK(count == all_passes - saved);
}

TEST_CASE_METHOD(Passes, "scoring after refining needs the language model no more", "[evidence]") {
  const test::TinyEsm language;
  Evidence evidence(alignment, language.folder.string());
  const ContactMap map = Refiner(test::tiny_two_pass_rcmpm(), options).refine(evidence).refined;
  Evidence fresh(alignment, language.folder.string());
  const double alone = score(fresh, map);
  std::filesystem::remove_all(language.folder);
  CHECK(score(evidence, map) == alone);
}

TEST_CASE("two different folds cannot both hold nearly all of the contacts", "[evidence]") {
  const auto twenty_pairs = [](int first, double recall) {
    MapScore map{.pairs = 20, .expected_precision = 0.9, .expected_recall = recall};
    for (int i = first; i < first + 20; ++i) map.contacts.push_back({i, i + 9, 0.9F});
    return map;
  };
  CHECK(contradict_each_other(twenty_pairs(0, 0.9), twenty_pairs(15, 0.9)));
  CHECK_FALSE(contradict_each_other(twenty_pairs(0, 0.9), twenty_pairs(2, 0.9)));
  CHECK_FALSE(contradict_each_other(twenty_pairs(0, 0.4), twenty_pairs(20, 0.4)));
}

}  // namespace contactnet
