#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <numeric>

#include <contactnet/contactnet.hpp>
#include <contactnet/models/inference/verdict.hpp>
#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/language.hpp"
#include "tests/support/models.hpp"

namespace contactnet {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

const ContextOptions on_cpu{.device = "cpu"};

Alignment family(int64_t length = 23) {
  Random random{length};
  return test::random_family(length, 40, random);
}

NamedTensors outputs_of(const ContactMap& chances) {
  const Tensor image = matrix_from_map(chances).reshaped({1, chances.length, chances.length, 1});
  return {{"confidence", image}, {"contacts", image}};
}

}  // namespace

TEST_CASE("the extended networks give the CPU's figures on any device", "[device]") {
  const ContextOptions options{.device = test::each_device().device_name()};
  const Alignment alignment = family();
  Evidence evidence(alignment);
  const RefineResult result =
      Refiner(test::tiny_two_pass_rcmpm(), options).refine(evidence, {}, Prediction::distances_too);
  REQUIRE(result.distances.shape() == Shape{23, 23, 37});
  const auto bins = result.distances.values().subspan(size_t{37} * 9, 37);
  CHECK(std::reduce(bins.begin(), bins.end()) == Approx(1));

  const std::vector maps{result.refined};
  CHECK(Scorer(test::tiny_extended_rrqnet(), options)
            .score(evidence, maps)
            .maps[0]
            .expected_f1.value() == Approx(Scorer(test::tiny_extended_rrqnet(), on_cpu)
                                               .score(alignment, maps)
                                               .maps[0]
                                               .expected_f1.value())
                                        .margin(0.01));
}

TEST_CASE("refining and then scoring one evidence computes its features once") {
  int inversions = 0;
  ContextOptions options = on_cpu;
  options.observer.on_progress = [&](const Progress& progress) {
    inversions += progress.stage == "inverting the covariance" && progress.done == 0 ? 1 : 0;
    return true;
  };
  const Alignment alignment = family();
  Evidence evidence(alignment);
  const std::vector maps{Refiner(test::tiny_two_pass_rcmpm(), options).refine(evidence).refined};
  Scorer(test::tiny_extended_rrqnet(), options).score(evidence, maps);
  CHECK(inversions == 1);
}

TEST_CASE("a language model that the weights do not know gives the rough map") {
  const test::TinyEsm language;
  const Alignment alignment = read_sequence("MKVLEWFHIPQRSDEKL");
  Evidence evidence(alignment, language.folder.string());
  const Refiner refiner(test::tiny_extended_rcmpm(), on_cpu);
  CHECK(refiner.refine(alignment).rough.contacts.empty());
  CHECK(refiner.refine(evidence).rough.contacts.size() > 17);
  const std::vector maps{refiner.refine(evidence).refined};
  CHECK_THROWS_WITH(Scorer(test::transparent_rrqnet(), on_cpu).score(evidence, maps),
                    ContainsSubstring("cannot use a language model"));
}

TEST_CASE("weights that read the alignment refuse a precision matrix, and say what to do") {
  const std::vector<ContactMap> maps{{12, "", {{0, 11, 1}}}};
  CHECK_THROWS_WITH(
      Scorer(test::tiny_extended_rrqnet(), on_cpu).score(Tensor::zeros({1, 12, 12, 441}), maps),
      ContainsSubstring("pass --msa"));
}

TEST_CASE("neighbours across the end of a chain are a pair like any other") {
  const Alignment complex = read_sequence("MKVLEWFHIP:QRSDEKL");
  const ContactMap map{.length = 17, .contacts = {{9, 10, 1}}, .chains = complex.chains};
  const ScoreResult result =
      Scorer(test::tiny_extended_rrqnet(), on_cpu).score(complex, std::vector{map});
  CHECK(result.maps[0].pairs == 1);
  CHECK_THAT(to_pair_list(result, {"m"}), ContainsSubstring("m\tA10\tB1\t"));
  CHECK(Refiner(test::tiny_extended_rcmpm(), on_cpu).refine(complex).refined.chains ==
        complex.chains);
}

TEST_CASE("a tie at the list's end counts by its share, wherever its pairs lie") {
  const ContactMap map{12, "", {{0, 6, 2}, {0, 7, 1}, {5, 11, 1}}};
  const PairSelection two{ListSize::pairs(2)};
  const MapScore score =
      score_map(map, candidates_of(map, two), two,
                outputs_of({12, "", {{0, 6, 0.9F}, {0, 7, 0.2F}, {5, 11, 0.8F}}}));
  CHECK(score.pairs == 2);
  CHECK(score.expected_precision == Approx(1.4 / 2));
  CHECK(score.expected_recall.value() == Approx(1.4 / 1.9));
  CHECK(score.residue_f1[6] == Approx(1.8 / 1.9));
  CHECK(std::isnan(score.residue_f1[3]));
}

TEST_CASE("one sure pair ranks below a fuller map, and near ties are named") {
  const ScoreResult result{.maps = {{.expected_precision = 1, .expected_f1 = 0.02},
                                    {.expected_precision = 0.6, .expected_f1 = 0.49},
                                    {.expected_precision = 0.5, .expected_f1 = 0.5}}};
  CHECK(ranking(result) == std::vector<size_t>{2, 1, 0});
  CHECK(too_close_to_call(result) == std::vector<size_t>{1});
}

TEST_CASE("a stretch of low figures is a suspect segment, within one chain") {
  MapScore map{.residue_f1 = std::vector<double>(40, 0.9)};
  std::fill_n(map.residue_f1.begin() + 10, 14, 0.1);
  map.residue_f1[15] = map.residue_f1[39] = NAN;
  const std::vector<Segment> segments = suspect_segments(map, {});
  REQUIRE(segments.size() == 1);
  CHECK((segments[0].first == 10 && segments[0].last == 23 && segments[0].f1 == Approx(0.1)));
  CHECK(suspect_segments(map, ChainLayout({17, 23})).size() == 2);
}

TEST_CASE("a list that counts from 0 is noticed") {
  ContactMap truth{.length = 60};
  for (int i = 1; i < 25; ++i) truth.contacts.push_back({i, 58 - i, 0.9F});
  const Prior prior(outputs_of(truth).at("contacts"), Tensor::zeros({1, 60, 60, distance_bins}));
  CHECK(likely_shift(candidates_of(truth), prior) == 0);
  for (Contact& pair : truth.contacts) pair = {pair.i - 1, pair.j - 1, pair.score};
  CHECK(likely_shift(candidates_of(truth), prior) == 1);
}

}  // namespace contactnet
