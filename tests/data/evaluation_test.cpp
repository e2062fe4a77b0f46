#include <catch2/catch_approx.hpp>
#include <cmath>

#include <contactnet/data/plot.hpp>
#include <contactnet/data/statistics.hpp>
#include <contactnet/data/target_evaluation.hpp>
#include "tests/data/reading.hpp"

namespace contactnet {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Series = std::vector<double>;

/// 30 positions, the last unresolved, with contacts at separations 6, 11, 12, 23 and 24.
NativeContacts small_native() {
  NativeContacts native{30, std::vector(900, PairLabel::apart)};
  for (const int j : {6, 11, 12, 23, 24})
    native.labels[j] = native.labels[30 * j] = PairLabel::contact;
  for (int i = 0; i < 30; ++i)
    native.labels[30 * i + 29] = native.labels[30 * 29 + i] = PairLabel::unknown;
  return native;
}

const ContactMap small_map{
    30, "", {{0, 29, 9}, {0, 5, 8}, {1, 7, 7}, {0, 24, 6}, {2, 28, 5}, {0, 11, 5.5}, {0, 12, 4}}};

}  // namespace

TEST_CASE("the CASP table keeps to its ranges, and drops unlabelled pairs before taking the top") {
  const Evaluation evaluation = evaluate(small_map, small_native());
  const auto counts = [&](int row, int column) {
    const Accuracy& cell = evaluation.table[row][column];
    return Series{cell.correct, cell.pairs, 1.0 * cell.native};
  };
  CHECK(counts(0, 3) == Series{1, 2, 2});
  CHECK(counts(1, 3) == Series{1, 1, 2});
  CHECK(counts(2, 3) == Series{1, 2, 1});
  CHECK(counts(3, 0) == Series{2, 3, 5});
  const Accuracy top = judge_top(small_map, small_native(), 3);
  CHECK(top.precision() == Approx(2.0 / 3));
  CHECK(top.recall() == Approx(0.4));
  CHECK(top.f1() == Approx(0.5));
  CHECK(std::isnan(judge_top(small_map, small_native(), 0).precision()));
}

TEST_CASE("the true contacts have a strength correlation of 1, and means skip what is undefined") {
  const ContactMap truth{30, "", {{0, 6, 1}, {0, 11, 1}, {0, 12, 1}, {0, 23, 1}, {0, 24, 1}}};
  const ContactMap near_only{30, "", {{1, 7, 1}}};
  const std::vector<MapEvaluation> maps = {
      {.method = "m", .evaluation = evaluate(truth, small_native())},
      {.method = "m", .evaluation = evaluate(near_only, small_native())}};
  CHECK(maps[0].evaluation.strength_correlation == Approx(1));
  const MethodSummary summary = summarise_by_method(maps).at("m");
  CHECK(summary.precision[3][3] == 0.5);
  CHECK(summary.precision[2][3] == 1);
}

TEST_CASE("correlations and the ROC area allow for ties") {
  const Series x = {1, 2, 2, 3};
  const Series y = {1, 3, 2, 10};
  CHECK(pearson(x, y) == Approx(0.9));
  CHECK(spearman(x, y) == Approx(std::sqrt(0.9)));
  CHECK(kendall(x, y) == Approx(5 / std::sqrt(30)));
  CHECK(roc_auc(x, {false, true, false, true}) == 0.875);
  CHECK(std::isnan(pearson(Series(3, 0.1), Series{1, 2, 3})));
  CHECK(std::isnan(spearman(Series{1, NAN, 2}, Series{1, 2, 3})));
  CHECK(std::isnan(roc_auc(x, std::vector(4, true))));
  CHECK_THROWS_AS(kendall(x, Series{1}), Error);
}

TEST_CASE("a picture puts candidates below the diagonal and native contacts above") {
  const NativeContacts native = small_native();
  const std::string svg =
      plot_contacts(30, std::vector<Contact>{{0, 6, 1}, {1, 7, 0}}, {.native = &native});
  // Cells are 20 pixels wide, from (70, 64).
  CHECK_THAT(svg, ContainsSubstring("fill=\"#555555\" d=\"M191.00 65.00h18"));
  CHECK_THAT(svg, ContainsSubstring("fill=\"#0a1e69\" d=\"M71.00 185.00h18"));
  CHECK_THAT(svg, ContainsSubstring("stroke=\"#fa9650\" stroke-width=\"2.50\" d=\"M91.00 205.00L"));
  CHECK_THAT(svg, ContainsSubstring("1 of 2 are true contacts"));
  CHECK_THAT(plot_refinement(small_map, small_map, 2),
             ContainsSubstring("Rough: 2 pairs") && ContainsSubstring("Refined: 2 pairs"));
  CHECK_REFUSED(plot_contacts(31, {}, {.native = &native}), "31 positions");
}

TEST_CASE("a picture's colours span its scores, and its axes name chains and show tracks") {
  const Alignment alignment =
      parse_alignment("#6,6\t1,1\n>q\nMKWDEFHILNPQ\n>a\nMKW---------\n", "f");
  CHECK(coverage_of(alignment)[3] == 0.5F);
  const std::string svg = plot_contacts(12, std::vector<Contact>{{0, 6, 0.99F}, {1, 7, 0.98F}},
                                        {.chains = alignment.chains,
                                         .secondary_structure = "HHHHCCEEEECC",
                                         .coverage = coverage_of(alignment)});
  CHECK_THAT(svg, ContainsSubstring("fill=\"#f5af32\" d=\"M122") && ContainsSubstring(">B3<") &&
                      ContainsSubstring(">coverage<") && ContainsSubstring(">helix<"));
  CHECK_REFUSED(plot_contacts(12, {}, {.secondary_structure = "HH"}), "a track has 2 positions");
}

TEST_CASE("a curve along the chain breaks where a figure is missing") {
  const ContactMap model{.residues = {{"A", "1", 'M', 50}, {"A"}, {"A", "3", 'W', 100}}};
  const std::vector<ResidueFigures> models{{"<a>", {1, 1, 0}, plddt_of(model)}};
  CHECK(models[0].plddt[0] == 0.5);
  CHECK_THAT(plot_residues(models),
             ContainsSubstring("d=\"M100.00 132.00H220.00H340.00M700.00 76.00H820.00H940.00\"") &&
                 ContainsSubstring("pLDDT") && !ContainsSubstring("<a>") &&
                 !ContainsSubstring("nan"));
}

TEST_CASE("a title stays text") {
  const std::string svg = plot_contacts(10, {}, {.title = "<a b=\"c\">&\x01\xFF"});
  CHECK_THAT(svg, ContainsSubstring(">&#60;a b=&#34;c&#34;&#62;&#38; \uFFFD</text>") &&
                      !ContainsSubstring("<a"));
}

TEST_CASE("training curves take one epoch, missing values and extra columns") {
  const std::string header = "epoch\ttrain_loss\tvalid_loss\tvalid_auc\tseconds\n";
  for (const std::string rows :
       {"1\t0.5\t0.5\t0.7\t9\n", "1\t0.5\tnan\t\t9\n2\t0.4\t0.45\t0.8\t9\n"}) {
    CHECK_THAT(plot_training(header + rows, "run"),
               ContainsSubstring(">valid_auc<") && ContainsSubstring(">train_loss<") &&
                   !ContainsSubstring("seconds") && !ContainsSubstring("nan"));
  }
  CHECK_REFUSED(plot_training(header, "run"), "no losses");
  CHECK_REFUSED(plot_training("1 9 0.5\n", "run"), "run:1: a training log's header");
}

}  // namespace contactnet
