#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <numeric>

#include <contactnet/data/evaluation.hpp>
#include <contactnet/train/data/donors.hpp>
#include <contactnet/train/data/misfolding.hpp>
#include <contactnet/train/data/trace.hpp>

namespace contactnet {
namespace {

/// A sandwich of zigzag strands, `strand` residues long, whose first two residues are unresolved.
NativeContacts sandwich(int length, int strand) {
  std::vector<Point> points;
  for (int i = 0; i < length; ++i) {
    const int row = i / strand;
    const int along = row % 2 == 0 ? i % strand : strand - 1 - i % strand;
    const int sheet = row / 4;
    const int across = sheet % 2 == 0 ? row % 4 : 3 - row % 4;
    points.push_back({3.3F * static_cast<float>(along), 5.0F * static_cast<float>(across),
                      static_cast<float>(7 * sheet + i % 2)});
  }
  NativeContacts native{.length = length};
  for (int i = 0; i < length; ++i) {
    for (int j = 0; j < length; ++j) {
      const float apart = std::min(i, j) < 2 ? NAN : distance(points[i], points[j]);
      native.distances.push_back(apart);
      const PairLabel known = apart < contact_distance ? PairLabel::contact : PairLabel::apart;
      native.labels.push_back(std::isnan(apart) ? PairLabel::unknown : known);
    }
  }
  return native;
}

}  // namespace

TEST_CASE("a trace has the distances that it was made from") {
  const NativeContacts native = sandwich(GENERATE(17, 60, 131), 7);
  const Trace trace = trace_of(native);
  REQUIRE(trace.size() == native.length - 2);
  float worst = 0;
  for (int64_t a = 0; a < trace.size(); ++a) {
    for (int64_t b = 0; b < a; ++b) {
      const float wanted =
          native.distances[trace.positions[a] * native.length + trace.positions[b]];
      worst = std::max(worst, std::abs(distance(trace.points[a], trace.points[b]) - wanted));
    }
  }
  CHECK(worst < 0.02);
}

TEST_CASE("a lookalike is the stretch of another cluster whose strands lie as the chain's do") {
  std::vector<Chain> chains;
  for (const int strand : {7, 5, 7, 9, 11}) {
    chains.push_back({.files = {.cluster = std::to_string(chains.size())},
                      .length = 80,
                      .native = sandwich(80, strand)});
  }
  Residues crop(60);
  std::iota(crop.begin(), crop.end(), GENERATE(3, 12));
  const NativeContacts truth = select_truth(chains[0].native, crop, {});
  Random random{1};
  const NativeContacts found = lookalike(truth, chains[0], chains, random);
  REQUIRE(found.length == 60);
  for (int64_t i = 0; i + 4 < 60; ++i)
    CHECK(std::abs(found.distances[61 * i + 4] - truth.distances[61 * i + 4]) < 1);
}

TEST_CASE("a misfolded copy can play the truth, and then the true structure is wrong by as much") {
  const NativeContacts native = sandwich(90, 7);
  Random random{GENERATE(1, 2)};
  const ContactMap copy = misfold(native, sandwich(90, 9), {}, Flaw::refolded, random);
  const NativeContacts swapped = native_of(copy, native);
  CHECK(judge_map(copy, swapped).accuracy.f1() == 1);
  const double f1 = judge_map(map_of(native), swapped).accuracy.f1();
  CHECK(f1 < 0.9);
  CHECK(std::abs(f1 - judge_map(copy, native).accuracy.f1()) < 1e-6);
}

TEST_CASE("worse flaws keep fewer of the true contacts, and none fills in a missing residue") {
  const NativeContacts native = sandwich(100, 9);
  const NativeContacts donor = sandwich(120, 6);
  const auto mean_f1 = [&](Flaw flaw) {
    constexpr int draws = 30;
    Random random{1};
    double sum = 0;
    for (int draw = 0; draw < draws; ++draw) {
      const ContactMap map = misfold(native, donor, {}, flaw, random);
      check_map(map, Query::of_length(100));
      CHECK(std::ranges::count_if(map.distances, [](float d) { return std::isnan(d); }) == 396);
      sum += judge_map(map, native).accuracy.f1();
    }
    return sum / draws;
  };
  CHECK(mean_f1(Flaw::none) > 0.85);
  CHECK(mean_f1(Flaw::none) > mean_f1(Flaw::moved));
  CHECK(mean_f1(Flaw::none) > mean_f1(Flaw::unfolded));
  CHECK(mean_f1(Flaw::none) > mean_f1(Flaw::threaded));
  CHECK(mean_f1(Flaw::moved) > mean_f1(Flaw::refolded));
  CHECK(mean_f1(Flaw::foreign) < 0.3);
}

}  // namespace contactnet
