// The readers on other programs' real files, against the figures recorded with them.

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <numeric>

#include <contactnet/core/files.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/text.hpp>
#include <contactnet/data/profile.hpp>
#include <contactnet/data/structure.hpp>
#include <contactnet/data/target_evaluation.hpp>
#include "tests/data/reading.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

/// The number after a key such as "depth=".
double fact(const std::string& facts, const std::string& key) {
  const size_t at = facts.find(key);
  REQUIRE(at != std::string::npos);
  return std::stod(facts.substr(at + key.size()));
}

void check_alignment(const Alignment& alignment, const std::string& facts) {
  std::string residues = alignment.query;
  std::erase(residues, '-');
  CHECK_THAT(facts, ContainsSubstring(fmt::format(
                        "depth={}; query_length={}; columns={}; query_starts={}", alignment.depth(),
                        residues.size(), alignment.source.columns, residues.substr(0, 10))));
}

void check_contacts(const ContactMap& map, const std::string& facts) {
  CHECK(std::ssize(map.contacts) + map.zeros == fact(facts, "pairs="));
  for (const auto& [key, separation] :
       {std::pair<std::string, int>("top=(", 1), {"top_sep>=6=(", 6}}) {
    const std::string expected =
        facts.substr(facts.find(key), facts.find(';', facts.find(key)) - facts.find(key));
    const Contact top = top_contacts(map, 1, separation).at(0);
    CHECK(top.score == Approx(fact(expected, ") ")));
    if (contains(expected, "tie")) continue;
    CHECK_THAT(expected, ContainsSubstring(fmt::format("({},{})", top.i + 1, top.j + 1)));
  }
}

void check_structure(const Structure& structure, const std::string& facts) {
  CHECK(structure.models == fact(facts, "models="));
  for (const StructureChain& chain : structure.chains) {
    const std::string full =
        chain.full_sequence.empty() ? "" : fmt::format(", seqres={}", chain.full_sequence.size());
    CHECK_THAT(facts,
               ContainsSubstring(fmt::format(
                   "chain \"{}\": {} residues with CA, {}..{}{}", chain.id, chain.residues.size(),
                   chain.residues.front().number, chain.residues.back().number, full)));
  }
}

void check_sample(const std::string& name, const std::string& facts) {
  const std::string bytes = read_file(test::shared_path("formats/" + name));
  const FileKind kind = kind_of(bytes, name);
  if (name == "alignments/muscle.clustal.aln") {
    CHECK_REFUSED(parse_alignment(bytes, name), "DNA");
  } else if (kind == FileKind::alignment) {
    check_alignment(parse_alignment(bytes, name), facts);
  } else if (kind == FileKind::contacts) {
    check_contacts(parse_contact_map(bytes, name), facts);
  } else if (kind == FileKind::structure) {
    check_structure(parse_structure(bytes, name), facts);
  } else if (kind == FileKind::weights) {
    const std::vector<double> weights = parse_weights(bytes, name);
    CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == Approx(fact(facts, "sum=")));
  } else {
    const Profile profile = parse_profile(bytes, name);
    CHECK(profile.values.dim(0) == fact(facts, "length="));
    CHECK_THAT(facts, ContainsSubstring(profile.sequence.substr(0, 10)));
  }
}

}  // namespace

TEST_CASE("every sample file gives its recorded figures") {
  const std::string listing = read_file(test::shared_path("formats/MANIFEST.tsv"));
  Text text(listing, "MANIFEST.tsv");
  text.next();
  while (const auto line = text.next()) {
    const std::vector<std::string> cells = split_cells(line->text, '\t');
    INFO(cells.at(0));
    check_sample(cells[0], cells.at(5));
  }
}

TEST_CASE("real maps have their recorded precision against real structures") {
  const std::filesystem::path folder = test::shared_path("formats");
  const auto correct = [&](const std::string& map, const std::string& native,
                           const std::string& msa = "") {
    const ManifestRow target{.msa = msa.empty() ? "" : folder / "alignments" / msa,
                             .native = folder / "structures" / native,
                             .contacts = {folder / "contacts" / map}};
    const Accuracy top = evaluate_target(target, {}, {}).at(0).evaluation.table[3][3];
    return fmt::format("{}/{}", top.correct, top.pairs);
  };
  CHECK(correct("toxd.psicov", "toxd.pdb", "toxd.a3m") == "39/59");
  CHECK_REFUSED(correct("toxd.psicov", "toxd.pdb"), "--msa");
  CHECK(correct("3e7u.dncon2.rr", "3E7U.pdb") == "25/40");
  CHECK(correct("3e7u.freecontact", "3E7U.pdb", "3e7u.aln") == "16/40");
  CHECK(correct("3e7u.psicov", "3E7U.pdb") == "13/40");
  CHECK(correct("1guuA.deepcov.con", "1guuA.pdb") == "28/50");
  CHECK(correct("T0968s2.metapsicov.rrqnet.rr", "T0968s2-D1.pdb") == "82/116");
  // This alignment's first row is a remote relative of the structure.
  CHECK(correct("1atzA.ccmpredpy.meta.mat", "1atzA.pdb", "1atzA.aln") ==
        correct("1atzA.ccmpredpy.meta.mat", "1atzA.pdb"));
}

TEST_CASE("plmc's and EVcouplings' numberings of one protein meet on the query") {
  const MapOptions options{
      query_of(read_alignment(test::shared_path("formats/alignments/DHFR.plmc.a2m")))};
  for (const std::string name : {"DHFR.plmc.couplings", "test_b0.6.CouplingScores.csv"}) {
    const Contact top =
        top_contacts(read_contact_map(test::shared_path("formats/contacts/" + name), options), 1)
            .at(0);
    CHECK(std::pair(top.i + 1, top.j + 1) == std::pair(13, 121));
  }
}

TEST_CASE("the example's map is of its alignment's query") {
  const Alignment alignment = read_alignment(test::source_path("data/example/ras.a2m"));
  CHECK(alignment.depth() == 999);
  const ContactMap map =
      read_contact_map(test::source_path("data/example/ras.freecontact"), {query_of(alignment)});
  CHECK(map.length == 161);
  CHECK(map.contacts.size() == 805);
}

}  // namespace contactnet
