#include <hwy/targets.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/features/alignment_features.hpp>

#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

constexpr std::array all_methods{CouplingMethod::plmdca, CouplingMethod::mfdca,
                                 CouplingMethod::precision, CouplingMethod::mi,
                                 CouplingMethod::mi_apc};

Alignment alignment_of(const std::vector<std::string>& rows) {
  Alignment alignment{.query = rows[0]};
  for (const std::string& row : rows) {
    for (const char letter : row) alignment.states.push_back(state_letters.find(letter));
  }
  return alignment;
}

std::vector<Tensor> every_feature(const Context& context, const Alignment& alignment) {
  AlignmentFeatures features(context, alignment);
  std::vector<Tensor> results{Tensor::from({alignment.depth()}, features.weights()),
                              context.memory().to_host(features.precision()), features.potential(),
                              features.pssm()};
  for (const CouplingMethod method : all_methods) results.push_back(features.couplings(method));
  return results;
}

TEST_CASE("neighbours agree in more than 80% of the columns", "[features][device]") {
  const Context context = each_device();
  const Alignment alignment =
      alignment_of({"ACDEFGHIKL", "ACDEFGHIKW", "ACDEFGHIYY", "--------KL", "--------KL"});
  AlignmentFeatures features(context, alignment);
  CHECK(std::ranges::equal(features.weights(), std::array{0.5F, 0.5F, 1.0F, 0.5F, 0.5F}));
  CHECK(features.neff() == 3);
}

TEST_CASE("the potential leaves out rows with a gap, but counts their weight",
          "[features][device]") {
  const Context context = each_device();
  const Alignment alignment = alignment_of({"CC", "KE", "W-"});
  const Tensor potential = AlignmentFeatures(context, alignment).potential();
  CHECK_THAT(potential.values()[1], WithinAbs((-1.34 - 0.87) / 3, 1e-6));
}

TEST_CASE("the average-product correction ignores the diagonal", "[features]") {
  const Tensor matrix = Tensor::from({3, 3}, std::array<float, 9>{9, 1, 2, 1, 9, 3, 2, 3, 9});
  // The rows' means are 1.5, 2 and 2.5, and the overall mean is 2.
  const std::array<float, 9> expected{0, -0.5F, 0.125F, -0.5F, 0, 0.5F, 0.125F, 0.5F, 0};
  CHECK(std::ranges::equal(average_product_corrected(matrix).values(), expected));
}

TEST_CASE("a precision matrix gives its norms, diagonal and file layout", "[features][device]") {
  const Context context = each_device();
  constexpr int length = 9;
  const Tensor precision = Tensor::zeros({1, length, length, 441});
  const auto set = [&](int i, int a, int j, int b, float value) {
    precision.data()[(i * length + j) * 441 + 21 * a + b] = value;
    precision.data()[(j * length + i) * 441 + 21 * b + a] = value;
  };
  set(1, 1, 8, 20, 3);
  set(1, 20, 8, 7, -4);
  set(1, 0, 8, 7, 100);
  set(2, 5, 2, 5, 7);
  const Tensor norms = Tensor::zeros({length, length});
  norms.data()[1 * length + 8] = norms.data()[8 * length + 1] = 5;
  CHECK(worst_error(context, precision_norms(context, precision), norms) == 0);
  const Tensor diagonal = Tensor::zeros({length, 21});
  diagonal.data()[2 * 21 + 5] = 7;
  CHECK(worst_error(context, precision_diagonal(context, precision), diagonal) == 0);

  const Tensor channels = precision_to_file_layout(context, precision);
  CHECK(channels.data()[((21 * 20 + 7) * length + 1) * length + 8] == -4);
  CHECK(worst_error(context, precision_from_file_layout(context, channels), precision) == 0);
  CHECK_THROWS_AS(precision_from_file_layout(context, precision), InputError);
  CHECK_THROWS_AS(precision_norms(context, channels), InputError);
}

TEST_CASE("a lone sequence scores as BLOSUM62, and relatives move the scores", "[features]") {
  const Context context = cpu_context();
  const auto score = [&](const std::vector<std::string>& rows, int position, char letter) {
    const Alignment alignment = alignment_of(rows);
    const Tensor pssm = AlignmentFeatures(context, alignment).pssm();
    return pssm.values()[position * 20 + state_letters.find(letter) - 1];
  };
  CHECK_THAT(score({"WI-"}, 0, 'W'), WithinAbs(11, 1e-5));
  CHECK_THAT(score({"WI-"}, 1, 'V'), WithinAbs(3, 1e-5));
  CHECK_THAT(score({"WI-"}, 1, 'D'), WithinAbs(-3, 1e-5));
  CHECK(score({"WI-"}, 2, 'A') == 0);
  CHECK(score({"WI-", "WD-"}, 1, 'D') > 3);
  CHECK_THAT(score({"WI", "WD", "WD", "WD"}, 1, 'D'), WithinAbs(score({"WI", "WD"}, 1, 'D'), 1.0));
}

TEST_CASE("every method finds two columns that change together", "[features][device]") {
  const Context context = each_device();
  Random random{7};
  Alignment alignment = random_family(24, 400, random);
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const int64_t state = random.integer(1, 6);
    alignment.states[row * 24 + 9] = state;
    alignment.states[row * 24 + 20] = state + 10;
  }
  AlignmentFeatures features(context, alignment);
  for (const CouplingMethod method : all_methods) {
    const Contact best = top_contacts(map_from_matrix(features.couplings(method)), 1).at(0);
    CHECK(std::pair(best.i, best.j) == std::pair(9, 20));
  }
}

TEST_CASE("mean-field DCA leaves out columns that are nearly all gaps", "[features][device]") {
  const Context context = each_device();
  Random random{13};
  Alignment alignment = random_family(12, 200, random);
  for (int64_t row = 1; row < alignment.depth(); ++row) {
    alignment.states[row * 12 + 4] = 0;
    if (row % 2 == 0) alignment.states[row * 12 + 5] = 0;
  }
  const Tensor scores = AlignmentFeatures(context, alignment).couplings(CouplingMethod::mfdca);
  for (int i = 0; i < 12; ++i) {
    CHECK(std::ranges::count(scores.slice(i, 1).values(), 0.0F) == (i == 4 ? 12 : 2));
  }
}

TEST_CASE("every vector width gives the same features", "[features]") {
  Random random{17};
  const Alignment alignment = random_family(37, 300, random);
  const Context context = cpu_context(1);
  const auto expected = every_feature(context, alignment);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const auto found = every_feature(context, alignment);
    for (size_t k = 0; k < found.size(); ++k) {
      CAPTURE(hwy::TargetName(target), k);
      CHECK(worst_error(context, found[k], expected[k]) < 1e-3);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("degenerate alignments give finite features", "[features][device]") {
  const Context context = each_device();
  using Rows = std::vector<std::string>;
  const Rows rows = GENERATE(Rows{"A"}, Rows{"-"}, Rows{"A", "C", "-"}, Rows{"ACDEFGH"},
                             Rows{"A-D", "C-D", "---"}, Rows(70, "ACDEF"), Rows{"---", "---"},
                             Rows{std::string(90, 'A')});
  CAPTURE(rows);
  for (const Tensor& feature : every_feature(context, alignment_of(rows))) {
    CHECK(std::ranges::all_of(feature.values(), [](float x) { return std::isfinite(x); }));
  }
}

TEST_CASE("a malformed alignment in memory is refused", "[features]") {
  const Context context = cpu_context();
  const Alignment alignment =
      GENERATE(Alignment{}, Alignment{"AC", {1, 2, 3}}, Alignment{"AC", {1, 21}});
  CHECK_THROWS_AS(AlignmentFeatures(context, alignment), InputError);
}

TEST_CASE("features repeat exactly, and to rounding on other threads", "[features]") {
  Random random{11};
  const Alignment alignment = random_family(45, GENERATE(150, 1100), random);
  const Context one = cpu_context(1);
  const Context three = cpu_context(3);
  const auto alone = every_feature(one, alignment);
  const auto first = every_feature(three, alignment);
  const auto second = every_feature(three, alignment);
  for (size_t k = 0; k < alone.size(); ++k) {
    CAPTURE(k);
    CHECK(worst_error(one, first[k], second[k]) == 0);
    CHECK(worst_error(one, first[k], alone[k]) < 1e-4);
  }
}

TEST_CASE("each long stage reports progress and can be cancelled", "[features]") {
  Random random{3};
  const Alignment alignment = random_family(30, 200, random);
  const std::string stage = GENERATE("weighting rows", "counting pairs", "precision matrix",
                                     "plmDCA", "inverting the covariance");
  const auto until_stage = [&](const Progress& progress) {
    CHECK(progress.done <= progress.total);
    return progress.stage != stage;
  };
  const Context context({.device = "cpu", .observer = {.on_progress = until_stage}});
  CHECK_THROWS_AS(every_feature(context, alignment), Cancelled);
}

TEST_CASE("the estimate of memory is near what the tensors take", "[features]") {
  Random random{5};
  const Alignment alignment = random_family(130, 150, random);
  for (const auto method :
       {CouplingMethod::plmdca, CouplingMethod::mfdca, CouplingMethod::precision}) {
    const Context context = cpu_context(1);
    AlignmentFeatures(context, alignment).couplings(method);
    const int64_t estimate = peak_bytes(feature_behind(method), alignment);
    CHECK_THAT(static_cast<double>(estimate),
               WithinRel(static_cast<double>(context.memory().peak()), 0.25));
    CHECK(estimate <= peak_bytes(feature_behind(method), 130, 150));
  }
}

TEST_CASE("the estimate of memory holds on either device", "[features][device]") {
  Random random{6};
  const Alignment alignment = random_family(40, 150, random);
  const Context context = each_device();
  for (const auto method : {CouplingMethod::plmdca, CouplingMethod::mfdca, CouplingMethod::mi}) {
    context.memory().trim();
    AlignmentFeatures(context, alignment).couplings(method);
    const int64_t estimate = peak_bytes(feature_behind(method), alignment, context.device());
    CHECK(context.memory().peak() < 2 * estimate);
  }
}

}  // namespace
}  // namespace contactnet::test
