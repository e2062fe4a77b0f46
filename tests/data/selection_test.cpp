#include <catch2/catch_approx.hpp>
#include <cmath>

#include <contactnet/data/evaluation.hpp>
#include "tests/data/reading.hpp"

namespace contactnet {

using Catch::Approx;
using Contacts = std::vector<Contact>;

TEST_CASE("a list's size is a number or a multiple of L") {
  const std::pair<const char*, int64_t> sizes[] = {{"50", 50},  {"L", 104},    {"l/5", 20},
                                                   {"2L", 208}, {"1.5L", 156}, {"3L/2", 156}};
  for (const auto& [text, count] : sizes) {
    CHECK(ListSize::parse(text).of(104) == count);
    CHECK(ListSize::parse(ListSize::parse(text).text()) == ListSize::parse(text));
  }
  CHECK(ListSize::parse("all").of(104) > max_length * max_length);
  for (const char* text : {"", "0", "-3", "L/0", "L5", "0L", "half", "2.5"}) {
    CHECK_REFUSED(ListSize::parse(text), "a list's size");
  }
}

TEST_CASE("a region lies within the query or one of its chains") {
  const ChainLayout chains({30, 20});
  using Span = std::pair<int64_t, int64_t>;
  CHECK(Region::parse("5-40").positions(50, {}) == Span{4, 40});
  CHECK(Region::parse("B2-10").positions(50, chains) == Span{31, 40});
  CHECK(Region::parse("A21-B5").positions(50, chains) == Span{20, 35});
  CHECK_REFUSED(Region::parse("5-51").positions(50, {}), "past the end");
  CHECK_REFUSED(Region::parse("B1-B21").positions(50, chains), "chain's 20 residues");
  CHECK_REFUSED(Region::parse("B1-B9").positions(50, {}), "a chain that the query lacks");
  for (const char* text : {"7", "9-3", "0-5", "B1-A9"}) CHECK_REFUSED(Region::parse(text), "FIRST");
}

TEST_CASE("a tie at the cut is shared, and a complete map is taken whole") {
  ContactMap map{20, "", {{0, 9, 1}, {1, 9, 2}, {2, 9, 1}, {3, 9, 1}, {4, 9, 5}, {5, 19, 0}}};
  const Candidates two = candidates_of(map, {ListSize::pairs(2)});
  CHECK(two.pairs == Contacts{{1, 9, 2}, {0, 9, 1}, {2, 9, 1}, {3, 9, 1}});
  CHECK(two.shares == std::vector{1.0F, 1.0F / 3, 1.0F / 3, 1.0F / 3});
  CHECK(select_pairs(map, {ListSize::pairs(2)}).contacts == Contacts{{1, 9, 2}, {0, 9, 1}});
  CHECK(candidates_of(map, {.separation = 5, .region = Region::parse("4-10")}).count == 2);

  const ContactMap dense = map_from_matrix(Tensor::filled({20, 20}, 1));
  CHECK(dense.complete);
  CHECK(candidates_of(dense).count == 14 * 15 / 2);
  CHECK(map_from_matrix(Tensor::zeros({20, 20})).contacts.empty());
  map.chains = ChainLayout({9, 11});
  CHECK(top_contacts(map, 1) == Contacts{{4, 9, 5}});
}

TEST_CASE("no figure depends on which end of the chain comes first") {
  for (int seed = 0; seed < 10; ++seed) {
    Random random{seed};
    constexpr int length = 40;
    ContactMap maps[2] = {{length}, {length}};
    NativeContacts natives[2];
    for (NativeContacts& native : natives)
      native = {length, std::vector<PairLabel>(length * length)};
    for (int i = 0; i < length; ++i) {
      for (int j = i + 1; j < length; ++j) {
        const auto score = static_cast<float>(random.integer(1, 3));
        const auto label = static_cast<PairLabel>(random.integer(0, 2));
        const Contact pairs[2] = {{i, j, score}, {length - 1 - j, length - 1 - i, score}};
        for (const int way : {0, 1}) {
          maps[way].contacts.push_back(pairs[way]);
          natives[way].labels[pairs[way].i * length + pairs[way].j] = label;
        }
      }
    }
    const Evaluation forward = evaluate(maps[0], natives[0]);
    const Evaluation backward = evaluate(maps[1], natives[1]);
    for (size_t k = 0; k < 16; ++k) {
      CHECK(forward.table[k / 4][k % 4].correct == backward.table[k / 4][k % 4].correct);
      CHECK(forward.table[k / 4][k % 4].pairs == 1.0 * length / casp_divisors[k % 4]);
    }
    CHECK(forward.strength_correlation == Approx(backward.strength_correlation));
    CHECK(forward.candidates.residue_f1[3] == Approx(backward.candidates.residue_f1[length - 4]));
  }
}

TEST_CASE("a residue's F1 is that of its own contacts, among those with a label") {
  NativeContacts native{20, std::vector(400, PairLabel::apart)};
  native.labels[9] = native.labels[10] = PairLabel::contact;
  native.labels[19] = PairLabel::unknown;
  const Verdict verdict =
      judge_map({20, "", {{0, 9, 1}, {0, 11, 1}, {0, 12, 1}, {0, 19, 1}}, "", true}, native);
  CHECK(verdict.accuracy.precision() == Approx(1.0 / 3));
  CHECK(verdict.accuracy.recall() == 0.5);
  CHECK(verdict.residue_f1[0] == Approx(0.4));
  CHECK(verdict.residue_f1[9] == 1);
  CHECK(verdict.residue_f1[10] == 0);
  CHECK(std::isnan(verdict.residue_f1[19]));
}

}  // namespace contactnet
