#include <fmt/format.h>

#include <cmath>

#include <contactnet/core/files.hpp>
#include <contactnet/data/model_output.hpp>
#include <contactnet/data/native_contacts.hpp>
#include <contactnet/data/plot.hpp>
#include <contactnet/data/structure.hpp>
#include <contactnet/data/target_evaluation.hpp>
#include "tests/data/reading.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/structures.hpp"

namespace contactnet {
namespace {

using test::atoms_of;

const std::string protein = "MKWDEFHILNPQRSTVYACGWHMDKFNEQYLPTICRVSGA";

NativeContacts native_in(std::string_view text, const std::string& query = protein,
                         const NativeOptions& options = {}) {
  const test::ScratchFolder folder;
  return read_native(folder.write("f", text), Query::of_sequence(query), options);
}

/// Each segment as "first-last=structure's first".
std::string placement(const NativeContacts& native) {
  std::string text;
  for (const MatchedSegment& segment : native.mapping.segments) {
    text += fmt::format("{}{}-{}={}", text.empty() ? "" : " ", segment.first + 1, segment.last + 1,
                        segment.first_residue);
  }
  return text;
}

/// The hairpin's cross-strand pairs without letters, moved along by `shift`.
ContactMap facing_pairs(int64_t length, int shift) {
  ContactMap map{.length = length};
  for (int i = 0; i < 17; ++i) {
    for (const int j : {38 - i, 39 - i, std::min(40 - i, 39)})
      map.contacts.push_back({i + shift, j + shift, 1});
  }
  return map;
}

}  // namespace

TEST_CASE("contacts are C-beta pairs under 8 angstroms, and unresolved residues have no label") {
  for (const std::string& text : test::everyday_variants(atoms_of(protein.substr(2), 2, 1))) {
    const NativeContacts native = native_in(text);
    CHECK(placement(native) == "3-40=1");
    CHECK(native.label(5, 34) == PairLabel::contact);
    CHECK(native.label(33, 5) == PairLabel::contact);
    CHECK(native.label(5, 32) == PairLabel::apart);
    CHECK(native.distances[5 * 40 + 34] == 5);
    CHECK(native.label(1, 38) == PairLabel::unknown);
    CHECK(std::isnan(native.distances[38]));
  }
}

TEST_CASE("a chain is placed by its sequence, whatever its numbers") {
  const auto part = [](int first, int count, int number, char insertion = ' ') {
    return atoms_of(protein.substr(first, count), first, number, 'A', insertion);
  };
  CHECK(placement(native_in(part(0, 10, -3) + part(10, 30, 500))) == "1-40=-3");
  CHECK(placement(native_in(part(0, 10, 1) + part(10, 1, 10, 'A') + part(11, 29, 11))) == "1-40=1");
  CHECK(placement(native_in(part(0, 10, 1) + part(15, 25, 11))) == "1-10=1 16-40=11");
  CHECK(placement(native_in(part(0, 2, 1) + part(15, 25, 3))) == "1-2=1 16-40=3");
  CHECK(placement(native_in(atoms_of("HHHHHH", -1, 1) + part(5, 35, 7))) == "6-40=7");
  CHECK(placement(native_in(atoms_of("G" + protein.substr(1, 38) + "W", 0, 1))) == "1-40=1");
}

TEST_CASE("a fusion partner does not take the place of the loop that it replaced") {
  Random random{1};
  const std::string query = test::random_protein(128, random);
  const std::string text = atoms_of(query.substr(0, 60), 0, 1) +
                           atoms_of(std::string(50, 'G'), 60, 1001) +
                           atoms_of(query.substr(68), 110, 69);
  CHECK(placement(native_in(text, query)) == "1-60=1 69-128=69");
}

TEST_CASE("random chains with missing stretches and random numbers are placed exactly") {
  for (int seed = 0; seed < 30; ++seed) {
    Random random{seed};
    const std::string query = test::random_protein(150, random);
    std::string text;
    std::vector<bool> resolved(query.size());
    for (int first = 0, number = -20; first < 120; first += random.integer(2, 12)) {
      const int count = random.integer(8, 30);
      // Laid out along one straight strand, so that each missing stretch is a break.
      text += atoms_of(query.substr(first, count), 20 + first, number);
      std::fill_n(resolved.begin() + first, count, true);
      first += count;
      number += count + random.integer(0, 50);
    }
    const NativeContacts native = native_in(text, query);
    for (int i = 0; i < native.length; ++i)
      CHECK((native.label(i, i) != PairLabel::unknown) == resolved[i]);
  }
}

TEST_CASE("the best chain is taken unless one is named, and another protein is refused") {
  Random random{2};
  const std::string text = atoms_of(test::random_protein(40, random), 0, 1, 'A') +
                           atoms_of(protein.substr(0, 25), 0, 1, 'B') +
                           atoms_of(protein, 0, 1, 'C');
  CHECK(native_in(text).mapping.chain == "C");
  CHECK(native_in(text, protein, {.chain = "B"}).mapping.resolved == 25);
  CHECK_REFUSED(native_in(text, protein, {.chain = "A"}), "no chain matches the query");
  CHECK_REFUSED(native_in(text, protein, {.chain = "Z"}), "only \"A\", \"B\", \"C\"");

  std::string relative = protein;
  for (size_t k = 0; k < relative.size(); k += 3) relative[k] = 'S';
  test::Warnings warnings;
  CHECK(placement(native_in(text, relative, {.observer = warnings.observer()})) == "1-40=1");
  CHECK(warnings.mention("those of a relative"));
}

TEST_CASE("only the first model's first conformer counts, with modified residues and no ligands") {
  const Structure structure = parse_structure(
      "MODEL        1\n"
      "ATOM      1  P    DA B   1       0.000   0.000   0.000\n"
      "HETATM    2  CA  MSE A   1       1.000   0.000   0.000  1.00  0.00      1ABC 123\n"
      "ATOM      3  CA ASER A   2       2.000   0.000   0.000\n"
      "ATOM      4  CB ASER A   2       2.500   0.000   0.000\n"
      "ATOM      5  CB BSER A   2       9.000   0.000   0.000\n"
      "ATOM      6  CA CPRO A   2       9.000   0.000   0.000\n"
      "ATOM      7  CA  HIE A   3       3.000   0.000   0.000\n"
      "TER\n"
      "HETATM    8 CA    CA A 101       0.000   0.000   0.000\n"
      "HETATM    9  CA  GLU A 102       0.000   0.000   0.000\n"
      "ENDMDL\nMODEL        2\n"
      "ATOM      1  CA  TRP A   1       0.000   0.000   0.000\n"
      "ENDMDL\n",
      "f");
  CHECK(structure.models == 2);
  REQUIRE(structure.chains.size() == 1);
  CHECK(structure.chains[0].sequence() == "MSH");
  CHECK(structure.chains[0].residues[1].beta[0] == 2.5F);
  CHECK(structure.chains[0].residues[2].beta[0] == 3);
}

TEST_CASE("mmCIF is read by the author's chains and numbers") {
  std::string text = "data_x\nloop_\n";
  for (const char* tag :
       {"id", "type_symbol", "label_atom_id", "label_alt_id", "label_comp_id", "label_asym_id",
        "label_seq_id", "Cartn_x", "Cartn_y", "Cartn_z", "auth_seq_id", "auth_asym_id"}) {
    text += fmt::format("_atom_site.{}\n", tag);
  }
  text += "1 C CA . GLY A 1 0 0 0 16 U\n2 C CA . TRP A 2 3.8 0 0 17 U\n";
  const StructureChain chain = parse_structure(text, "f").chains.at(0);
  CHECK(chain.id == "U");
  CHECK(chain.sequence() == "GW");
  CHECK(chain.residues[0].label() == "16");
  const auto without = [&](const std::string& tag) {
    return test::replaced(text, "." + tag + "\n", ".other\n");
  };
  for (const char* tag : {"id", "type_symbol", "label_alt_id", "label_asym_id", "label_seq_id"}) {
    CHECK(parse_structure(without(tag), "f").chains.at(0).sequence() == "GW");
  }
  CHECK_REFUSED(parse_structure(without("Cartn_y"), "f"), "_atom_site.Cartn_y");
  CHECK(parse_structure(text + "_cell.length_a wide\n_struct_conn.id x\n", "f").chains.size() == 1);
  CHECK_REFUSED(parse_structure(text + "3 C", "f"), "cannot read the structure");
}

TEST_CASE("a bad PDB file is refused with its line") {
  const std::string text = atoms_of("MK", 0, 1);
  CHECK_REFUSED(parse_structure(text.substr(0, 125), "f"), "f:2: this atom's line is cut off");
  CHECK_REFUSED(parse_structure(test::replaced(text, "3.800", "*****"), "f"),
                "f:3: columns 31 to 54");
  CHECK_REFUSED(parse_structure(test::replaced(text, " C", " O"), "f"), "no protein chain");
  for (const char* stray : {"\x1b[01;31m", "\xEF\xBB\xBF", "\xC2\xA0", "12:", "> "}) {
    CHECK_REFUSED(parse_structure(text + stray + atoms_of("W", 2, 3), "f"),
                  "f:5: this atom's line starts with");
  }
  CHECK(parse_structure("REMARK ATOM 1\n# ATOM\n" + text, "f").chains.at(0).sequence() == "MK");
  CHECK_REFUSED(native_in(">q\nMKW\n"), "neither a PDB nor an mmCIF");
}

TEST_CASE("a list of true contacts serves as a native, and a prediction does not") {
  const NativeContacts native = native_in(protein + "\n1 40 0 8 1\n");
  CHECK(native.label(39, 0) == PairLabel::contact);
  CHECK(native.label(0, 38) == PairLabel::apart);
  CHECK(native.label(0, 5) == PairLabel::unknown);
  CHECK_REFUSED(native_in("1 40 0 8 0.9\n"), "this is a prediction");
}

TEST_CASE("a structure serves as a map, closest pairs first") {
  const ContactMap map = parse_contact_map(atoms_of(protein.substr(2), 2, 1), "f",
                                           {.query = Query::of_sequence(protein)});
  CHECK(map.length == 40);
  CHECK(top_contacts(map, 1) == std::vector<Contact>{{2, 37, 1 - 5.0F / 16}});
}

TEST_CASE("a map without letters is placed only where its pairs bear that out") {
  const test::ScratchFolder folder;
  const auto path = folder.write("f.pdb", atoms_of(protein, 0, 3));
  test::Warnings warnings;
  CHECK(placement(read_native(path, facing_pairs(40, 0), {.observer = warnings.observer()})) ==
        "1-40=3");
  CHECK(warnings.mention("which has as many"));
  CHECK(placement(read_native(path, facing_pairs(45, 2))) == "3-42=3");
  CHECK_REFUSED(read_native(path, facing_pairs(45, 3)), "--msa or --sequence");
  CHECK_REFUSED(read_native(path, Query::of_length(40)), "--msa or --sequence");
}

TEST_CASE("plmc's offset does not count towards L") {
  std::string rows;
  for (int i = 0; i < 20; ++i)
    rows += fmt::format("{} {} {} {} 0 1\n", 201 + i, protein[i], 240 - i, protein[39 - i]);
  const test::ScratchFolder folder;
  const auto [map, native] =
      read_comparison(folder.write("m", rows), folder.write("n", atoms_of(protein, 0, 1)), {});
  CHECK(map.sequence == protein);
  CHECK(judge_top(map, native, 40).correct == 17);
}

TEST_CASE("both chains of a complex are placed, on the copies that touch") {
  const test::ScratchFolder folder;
  const std::string first = protein.substr(0, 20);
  const std::string second = protein.substr(20);
  const std::string pair = atoms_of(second, 20, 101, 'H') + atoms_of(first, 0, 1, 'L');
  const std::string far_copy =
      test::replaced(atoms_of(first, 0, 1, 'C'), "   0.000  1.00", "  90.000  1.00");
  const auto file = folder.write("f", far_copy + pair);
  const Query query = query_of(read_sequence(first + ":" + second));

  const NativeContacts native = read_native(file, query);
  CHECK(native.mapping.chain == "L,H");
  const ContactMap map = read_contact_map(file, {query});
  CHECK(map.complete);
  CHECK(map.distances[19 * 40 + 20] == 5);
  CHECK(map.residues[20].label == "101");
  const Evaluation evaluation = evaluate(map, native);
  CHECK(evaluation.candidates.accuracy.f1() == 1);
  CHECK(evaluation.inter.value()[1].correct == 50);
  CHECK(evaluation.inter.value()[2].pairs == 4);
  CHECK(evaluation.inter.value()[0].native == 58);

  CHECK(read_structure_sequence(file).query == protein);
  CHECK(read_structure_sequence(file, "H").query == second);
  CHECK_REFUSED(read_native(folder.write("g", far_copy), query), "chain B of the query");
  CHECK_REFUSED(read_native(folder.path() / "g", query_of(read_sequence(first + ":" + first))),
                "only chain \"C\"");
}

TEST_CASE("copies of a chain are told apart without ids, and a chain in parts is joined") {
  const auto part = [](int first, int count, int number, char id) {
    return atoms_of(protein.substr(first, count), first, number, id);
  };
  for (const char id : {' ', 'A'}) {
    for (const std::string end : {"TER\n", ""}) {
      CHECK(placement(native_in(part(0, 30, 1, id) + end + part(8, 32, 9, id))) == "9-40=9");
      CHECK(placement(native_in(part(0, 10, 1, id) + end + part(15, 25, 16, id))) ==
            "1-10=1 16-40=16");
    }
  }
  CHECK(placement(native_in(part(0, 30, 1, ' ') + "TER\n" + part(8, 32, 31, ' '))) == "9-40=31");
}

TEST_CASE("a structure is not faulted for its force field, its later models or its placeholders") {
  const std::string text = atoms_of(protein, 0, 1);
  CHECK(placement(native_in(
            test::replaced(test::replaced(text, "HIS A", "HISEA"), "MET A", "NMETA"))) == "1-40=1");
  CHECK(native_in(test::replaced(text, " A ", "BA ")).mapping.chain == "BA");
  CHECK(parse_structure("MODEL 1\n" + text + "MODEL 2\nATOM cut", "f").models == 2);
  std::string heaped;
  for (int k = 0; k < 3; ++k) heaped += atoms_of(protein.substr(k, 1), 0, k + 1);
  CHECK(placement(native_in(heaped + atoms_of(protein.substr(3), 3, 4))) == "4-40=4");
  const std::string unseen = test::replaced(atoms_of("MKW", 0, 1), "  1.00", "  0.00");
  CHECK(placement(native_in(unseen + atoms_of(protein.substr(3), 3, 4))) == "4-40=4");
  CHECK(native_in(test::replaced(atoms_of(protein.substr(1), 1, 2), "  1.00", "  0.00"))
            .mapping.resolved == 39);
}

TEST_CASE("a model is written back with a B-factor for each position") {
  const test::ScratchFolder folder;
  const auto model = folder.write(
      "m", atoms_of(protein.substr(2), 2, -5, 'Q') + "TER\n" +
               "HETATM    1 ZN    ZN Q 900       9.000   9.000   9.000  1.00 30.00          ZN\n");
  const MapOptions options{Query::of_sequence(protein)};
  const ContactMap map = read_contact_map(model, options);
  std::vector<double> values(40, 12.5);
  values[7] = 80;
  values[8] = NAN;
  for (const char* name : {"b.pdb", "b.CIF"}) {
    write_b_factors(model, map, values, folder.path() / name);
    const ContactMap read = read_contact_map(folder.path() / name, options);
    CHECK(read.contacts == map.contacts);
    CHECK(read.residues[7].label == "0");
    CHECK(read.residues[7].b_factor == 80);
    CHECK(read.residues[8].b_factor == 0);
    CHECK(read.residues[39].b_factor == 12.5F);
    CHECK(read_file(folder.path() / name).find("ZN") != std::string::npos);
  }
  CHECK_REFUSED(write_b_factors(model, map, values, folder.path() / "b.txt"), ".pdb or .cif");
  CHECK(secondary_structure_of(map.distances, 40).substr(4, 10) == "EEEEEEEEEE");
}

}  // namespace contactnet
