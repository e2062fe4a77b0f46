#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <contactnet/data/contact_map.hpp>
#include "tests/data/reading.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Contacts = std::vector<Contact>;

const std::string protein = "MKWDEFHILNPQ";
const Query query = Query::of_sequence(protein);
const Contacts two_pairs = {{0, 8, 0.75F}, {2, 11, 0.5F}};

Contacts pairs_in(std::string_view text, const MapOptions& options = {.query = query}) {
  return top_contacts(parse_contact_map(text, "f", options), INT64_MAX, 1);
}

/// plmc's rows for each pair of the letters in turn, scored by position in the file.
std::string plmc_rows(std::string_view letters, int first_number) {
  std::string text;
  for (int k = 0; k + 1 < std::ssize(letters); ++k) {
    text += fmt::format("{} {} {} {} 0 {}\n", first_number + k, letters[k], first_number + k + 1,
                        letters[k + 1], -k);
  }
  return text;
}

}  // namespace

TEST_CASE("every list format gives the same pairs, however it was saved") {
  const std::string bins = " .1 .1 .1 .1 .1 .1 .1 .1 .1 .1\n";
  const std::string files[] = {
      "PFRMAT RR\nTARGET T1\nMETHOD 2 8 0 8 words\nMODEL 1\nMKWDEFHI\nLNPQ\n3 12 0 8 0.5\n1 9 0 8 "
      "0.75\nENDMDL\nEND\n",
      ">name\nMKWDEFHILNPQ\nA1 A9 0 8 0.75\nA3  A12 0 10 0.5\n",
      "PFRMAT RR\nRMODE 1\nREMARK SEQ MKWDEFHILNPQ\nMODEL 1\n1 9 .75\n3 12 .5\nEND\n",
      "RMODE 2\n1 9 .75" + bins + "3 12 .5" + bins,
      "1 M 9 L 0.1 0.75\n3 W 12 Q 0.9 0.5\n",
      "1 - 9 - 0 0.75\n3 - 12 - 0 0.5\n",
      "i,A_i,j,A_j,fn,cn,probability\n1,M,9,L,0,0.75,1.0\n3,W,12,Q,0,0.5,\n",
      ",cn,j,i\n0,0.75,9,1\n1,0.5,12,3\n",
      "\tResidue 1\tResidue 2\tScore\n0\t1\t9\t0.75\n1\t3\t12\t0.5\n",
      "1,9,7.5e-01\n3, 12, 0.5\n",
      "\"i\";\"j\";\"score\"\n1;9;0,75\n;;\n3;12;0,5\n",
      "1.0e+00\t9.0e+00\t0,75\n12\t3\t0,5\n",
      "####\nSequence length: 12 aa.\nSequence:\nMKWDEFHILNPQ\nRes1 Res2 Score\n1 9 0.75\n3 12 "
      "0.5\n####\n",
      "i\tj\tgene\ti_id\tj_id\tr_sco\ts_sco\tprob\tI_prob\n1\t9\tA\t1_M\t9_L\t0.75\t2\t1.000\tN/"
      "A\n3\t12\tA\t3_W\t12_Q\t0.5\t3\t1.000\tN/A\n",
      "1 M 9 L 0.75 0\n3 W 12 Q 0.5 0\n",
      "1 M 9 L 0.1 0.2 0.3 0.75\n3 W 12 Q 0.3 0.2 0.1 0.5\n",
      "1 9 0.3 0.75\n3 12 0.2 0.5\n",
      "\"\",\"row\",\"col\",\"v\"\n\"1\",1,9,0.75\n\"2\",3,12,0.5\n",
      "\"V1\" \"V2\" \"V3\"\n\"1\" 1 9 0.75\n\"2\" 3 12 0.5\n",
      ",0,1,2\n0,1,9,0.75\n1,3,12,0.5\n",
      "rank,Position A,Position B,weight\n1,1,9,0.75\n2,3,12,0.5\n",
      "x-score: 0.2\nThe score is based on the following contacts: \n\n0 8 0 8 0.75\n2 11 0 8 "
      "0.5\n",
      "i j raw apc ii jj\n0 8 0.1 0.75 M1 L9\n2 11 0.9 0.5 W3 Q12\n",
      "i\tj\taa_i\taa_j\tp(cbcb<8)\tmaxdistbin\n0\t8\tM\tL\t0.75\t5.1\n2\t11\tW\tQ\t0.5\t>21.69\n",
      "i\tj\taa_i\taa_j\tp(cbcb<8)\tmaxdistbin\n1\t9\tM\tL\t0.75\t5.1\n3\t12\tW\tQ\t0.5\t>21.69\n"};
  for (const std::string& clean : files) {
    for (const std::string& text : test::everyday_variants(clean)) {
      INFO(text);
      CHECK(pairs_in(text) == two_pairs);
      CHECK(pairs_in(text, {}) == two_pairs);
      CHECK(pairs_in(text, {.query = Query::of_length(12)}) == two_pairs);
    }
  }
}

TEST_CASE("letters recover a list's numbering") {
  const Contacts expected = pairs_in(plmc_rows(protein, 1));
  REQUIRE(expected.size() == 11);
  CHECK(pairs_in(plmc_rows(protein, 0)) == expected);
  CHECK(pairs_in(plmc_rows(protein, 123)) == expected);

  SECTION("gaps in the query use up numbers") {
    const Query gapped = query_of(parse_alignment(">q/5-16\nMKWD--EFHILNPQ\n", "a"));
    const std::string rows = "5 M 15 L 0 0.75\n7 W 18 Q 0 0.5\n";
    CHECK(pairs_in(rows, {.query = gapped}) == two_pairs);
    CHECK(pairs_in("1 11 0.75\n3 14 0.5\n5 9 0.9\n", {.query = gapped}) == two_pairs);
  }
  SECTION("lower case columns were removed") {
    const Query lowered = query_of(parse_alignment(">q\nMKWdEFHILNPQ\n", "a"));
    CHECK(pairs_in("1 M 8 L 0.1 0.75\n3 W 11 Q 0.1 0.5\n", {.query = lowered}) == two_pairs);
  }
  SECTION("the map is of a part of the query") {
    test::Warnings warnings;
    CHECK(pairs_in("WDEFHILNPQ\n1 10 0 8 0.5\n",
                   {.query = query, .observer = warnings.observer()}) == Contacts{two_pairs[1]});
    CHECK(warnings.mention("residues 3 to 12"));
  }
  SECTION("a repeat is not guessed at") {
    CHECK_REFUSED(
        pairs_in(plmc_rows(protein, 50), {.query = Query::of_sequence(protein + protein)}),
        "several places");
  }
}

TEST_CASE("a list without letters is never shifted by guess") {
  const std::string from_zero = "0 8 0.75\n2 11 0.5\n";
  CHECK_REFUSED(pairs_in(from_zero), "f:1: position 0 is before the first");
  CHECK(pairs_in(from_zero, {.query = query, .first_number = 0}) == two_pairs);
  const std::string offset = "101 109 0.75\n103 112 0.5\n";
  CHECK_REFUSED(pairs_in(offset), "f:1: position 101 is past the end of the 12 residues");
  CHECK(pairs_in(offset, {.query = query, .first_number = 101}) == two_pairs);
}

TEST_CASE("repeated, mirrored and distant pairs") {
  CHECK(pairs_in("1 9 1\n9 1 0.5\n3 12 0.25\n3 12 0.5\n4 4 1\n") == two_pairs);
  CHECK(pairs_in("1 9 0 12 0.99\n1 9 0 8 0.75\n3 12 0 8 0.5\n") == two_pairs);
  CHECK(pairs_in("1 9 9.5 11 1\n3 12 5 6.5 1\n") == Contacts{{2, 11, 1}});
  CHECK(pairs_in("2 10 0 20 0.99\n1 9 0 8 0.75\n3 12 0 8 0.5\n") == two_pairs);
  CHECK(pairs_in("MODEL 1\n1 9 0.75\n3 12 0.5\nEND\nMODEL 2\n2 10 1\n") == two_pairs);
}

TEST_CASE("one chain is taken from a list of several") {
  const std::string text = "A1 B9 0 8 1\nB1 B9 0 8 0.75\nA2 A9 0 8 1\nB3 B12 0 8 0.5\n";
  CHECK_REFUSED(pairs_in(text), "f:1: the pairs are of several chains");
  CHECK(pairs_in(text, {.query = query, .chain = "B"}) == two_pairs);
}

TEST_CASE("a rare layout is refused by pointing to --columns, which then reads it") {
  const std::pair<std::string, std::string> files[] = {
      {"LEN\t12\nCON\t0\t8\t0.75\nCON\t2\t11\t0.5\nPRF\t0\tM\tX\t0.1\n", "2,3,4"},
      {"#name kind viterbi res1 res2 x\nt par 0.75 9 1 a\nt par 0.5 12 3 b\n", "res2,res1,viterbi"},
      {"Helix Position Helix Position P\nH1 1 H2 9 0.75\nH1 3 H2 12 0.5\n", "2,4,5"},
      {"PFRMAT RR\nSEQRES MKWDEFHILNPQ\nCONTC 1 9 M L 0 8 0.75\nCONTC 3 12 W Q 0 8 0.5\nEND\n",
       "2,3,8"},
      {"1 9 .5 .25 .125 .125\n3 12 .25 .25 .25 .25\n", "1,2,3-4"}};
  for (const auto& [clean, columns] : files) {
    for (const std::string& text : test::everyday_variants(clean)) {
      INFO(text);
      CHECK_REFUSED(pairs_in(text), "--columns");
      CHECK(pairs_in(text, {.query = query, .columns = columns}) == two_pairs);
    }
  }
  CHECK_REFUSED(pairs_in("1 9 1\n", {.columns = "1"}), "must be I,J,SCORE");
  CHECK_REFUSED(pairs_in("a b\n1 9\n", {.columns = "a,c"}), "under the columns");
}

TEST_CASE("pairs between chains never pass for pairs within one") {
  const std::string segments =
      "i,A_i,j,A_j,cn,segment_i,segment_j\n2,K,3,P,9,A_1,B_1\n1,M,9,L,0.75,A_1,A_1\n3,W,12,Q,0.5,A_"
      "1,A_1\n";
  CHECK_REFUSED(pairs_in(segments), "chains of a complex");
  CHECK(pairs_in(segments, {.query = query, .chain = "A"}) == two_pairs);
  const Query complex = query_of(read_sequence(protein + ":GGPW"));
  CHECK(pairs_in(segments, {complex}).front() == Contact{1, 14, 9});
  CHECK(pairs_in("A12 B1 0.5\n", {complex}) == Contacts{{11, 12, 0.5F}});
  CHECK(pairs_in("chain1 res1 chain2 res2 score\nB 1 A 12 0.5\n", {complex}) ==
        Contacts{{11, 12, 0.5F}});
  CHECK_REFUSED(pairs_in("A13 B1 0.5\n", {complex}), "not among the 12 residues of chain A");

  const test::ScratchFolder folder;
  const ContactMap map{.length = 16,
                       .sequence = complex.sequence,
                       .contacts = {{11, 15, 0.9F}, {0, 8, 0.5F}},
                       .chains = complex.chains};
  for (const char* name : {"m.rr", "m.tsv"}) {
    write_contact_map(map, folder.path() / name);
    for (const Query& known : {complex, Query()}) {
      const ContactMap read = read_contact_map(folder.path() / name, {known});
      CHECK(read.chains == map.chains);
      CHECK(top_contacts(read, 9) == map.contacts);
    }
    CHECK(read_contact_map(folder.path() / name, {.query = query, .chain = "A"}).contacts ==
          Contacts{{0, 8, 0.5F}});
  }
}

TEST_CASE("a CASP file without its end, or with one score, comes with a warning") {
  test::Warnings warnings;
  CHECK(parse_contact_map("PFRMAT RR\n1 9 0 8 1\n2 9 0 8 1\n3 9 0 8 0\n", "f",
                          {.observer = warnings.observer()})
            .complete);
  CHECK(warnings.mention("may be cut off"));
  CHECK(warnings.mention("all 2 of its scores are equal"));
  CHECK_REFUSED(pairs_in("1 9 0\n2 9 0\n"), "no contacts");
}

TEST_CASE("a bad list is refused with its line and cause") {
  CHECK_REFUSED(pairs_in("MKWDEFHALNPQ\n1 9 0 8 1\n"), "position 8 is A, but I in the query");
  CHECK_REFUSED(pairs_in("mkwdefhalnpqmkwdefhalnpq\n1 9 0 8 1\n"), "position 8 is A");
  CHECK_REFUSED(pairs_in("1 M 9 A 0 1\n"), "position 9 is A, but L in the query");
  CHECK_REFUSED(pairs_in(protein + "GG\n1 9 0 8 1\n"), "14 residues and the query has 12");
  CHECK_REFUSED(pairs_in("1 9 0 8 1\n2 13 0 8 1\n"), "f:2: position 13 is past the end");
  CHECK_REFUSED(pairs_in("1 9 0 8 1\n2 10 0 8 nan\n"), "f:2: the score \"nan\" is not");
  CHECK_REFUSED(pairs_in("1 9 0 8 1\n2 10 0 8"), "f:2: this row has 4 fields");
  CHECK_REFUSED(pairs_in("l 9 0 8 1\n2 10 0 8 1\n"), "f:1: this row does not start");
  CHECK_REFUSED(pairs_in("1 9 -0.2 0.4 0.1\n"), "f:1: no known contact list");
  CHECK_REFUSED(pairs_in("i\tj\tscore\trank\n1\t9\t\t1\n"), "f:2: the score \"\"");
  CHECK_REFUSED(pairs_in("i j x y\n1 9 5.2 3\n"), "f:1: no column is known to hold the score");
  CHECK_REFUSED(pairs_in("1,9,1\n#REF!,9,1\n"), "f:2: \"#REF!\" is not a position");
  CHECK_REFUSED(pairs_in("PFRMAT RR\nEND\n"), "no contacts");
  CHECK_REFUSED(pairs_in("Too few sequences!\n"), "it starts \"Too few sequences!\"");
  CHECK_REFUSED(pairs_in("\x80\x04\x95"), "pickle");
}

TEST_CASE("maps made in memory are checked") {
  CHECK_NOTHROW(check_map({12, protein, two_pairs}, query));
  CHECK_REFUSED(check_map({11, "", {}}, query), "another sequence");
  CHECK_REFUSED(check_map({12, "", {{3, 12, 1}}}, query), "0 <= i < j < length");
  CHECK_REFUSED(check_map({12, "", {{3, 9, NAN}}}, query), "not finite");
  CHECK_REFUSED(check_map({12, "", {{3, 9, 1}, {3, 9, 1}}}, query), "twice");
}

TEST_CASE("top_contacts agrees with a full sort, ties included") {
  for (int seed = 0; seed < 20; ++seed) {
    Random random{seed};
    ContactMap map{.length = random.integer(1, 50)};
    Contacts expected;
    for (int i = 0; i < map.length; ++i) {
      for (int j = i + 1; j < map.length; ++j) {
        map.contacts.push_back({i, j, static_cast<float>(random.integer(-5, 5))});
        if (j - i >= min_separation) expected.push_back(map.contacts.back());
      }
    }
    std::ranges::shuffle(map.contacts, random.engine());
    std::ranges::stable_sort(expected, std::greater(), &Contact::score);
    const int64_t count = random.integer(0, 100);
    expected.resize(std::min(count, std::ssize(expected)));
    CHECK(top_contacts(map, count) == expected);
  }
}

TEST_CASE("random maps survive a round trip through every output format") {
  const test::ScratchFolder folder;
  for (int length = 2; length < 60; length += length < 16 ? 1 : 3) {
    Random random{length};
    const Tensor matrix = Tensor::zeros({length, length});
    for (float& value : matrix.values()) value = random.normal();
    ContactMap map = map_from_matrix(matrix);
    map.sequence = test::random_protein(length, random);
    for (const char* name : {"m.rr", "m.mat", "m.npy", "m.TSV", "m.csv.gz"}) {
      INFO(name << " of " << length);
      write_contact_map(map, folder.path() / name, {"a remark\n1 2 0 8 9"});
      const ContactMap read = read_contact_map(folder.path() / name);
      CHECK(read.length == length);
      CHECK(top_contacts(read, INT64_MAX, 1) == top_contacts(map, INT64_MAX, 1));
    }
  }
}

TEST_CASE("a written map keeps its length, its sequence and the rank of unlisted pairs") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "m.rr";
  write_contact_map({30, "", two_pairs}, path);
  CHECK(read_contact_map(path).length == 30);
  const std::string ends_like_a_keyword = std::string(50, 'W') + "END";
  write_contact_map({53, ends_like_a_keyword, two_pairs}, path);
  CHECK(read_contact_map(path).sequence == ends_like_a_keyword);
  write_contact_map({12, "", {{2, 11, -3}}}, folder.path() / "m.mat");
  CHECK(top_contacts(read_contact_map(folder.path() / "m.mat"), 1) == Contacts{{2, 11, -3}});
  CHECK_REFUSED(write_contact_map({}, folder.path() / "m.txt"), "must end in .rr");
  CHECK_REFUSED(write_contact_map({}, folder.path() / "absent" / "m.rr"), "folder does not exist");
}

}  // namespace contactnet
