#include <fmt/format.h>

#include <contactnet/data/alignment.hpp>
#include "tests/data/reading.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Rows = std::vector<std::string>;

Rows rows_of(const Alignment& alignment) {
  Rows rows(alignment.depth());
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    for (const uint8_t state : alignment.row(row)) rows[row] += state_letters[state];
  }
  return rows;
}

Rows rows_in(std::string_view text, const AlignmentOptions& options = {}) {
  return rows_of(parse_alignment(text, "f", options));
}

}  // namespace

TEST_CASE("every alignment format gives the same rows, however it was saved") {
  const std::pair<std::string, std::string> files[] = {
      {"PSICOV", "MKWDEF\nMR-DEY\n-KWXEF\n"},
      {"FASTA", ">q\nMKW\nDEF\n>a\nmr.dey\n>b\n-KWBEF*\n"},
      {"A2M", ">q\nMK..WDEF\n>a\nMRgg-DEY\n>b\n-K.aWXEF\n"},
      {"A3M",
       "#A3M#\n>ss_pred\nCCHH\nHC\n>ss_conf\n987654\n>q_consensus\nmkWxef\n"
       ">q\nMKWDEF\n>a\nMRgg-\nDEY\n>b\naaa-KWXEFc\n"},
      {"A3M", ">q\nMKWDEF\n>a\nMRgg-DEY\n" + std::string(1, '\0') + ">b\n-KWXEF\n" + '\0' + '\n'},
      {"ColabFold A3M", "#6\t2\n>101\nMKWDEF\n>a\t85\t0.9\nMRg-DEY\n>a\n-KWXEF\n"},
      {"Stockholm",
       "# STOCKHOLM 1.0\n#=GF ID x\nq MK-W\na MRg-\n#=GR a PP 99.8\nb -K.W\n\n"
       "q DEF\na DEY\nb XEF\n#=GC RF xxx\n//\n"},
      {"Clustal", "Kalign alignment in ClustalW format\n\nq MKWDEF\na MR-DEY\nb -KWXEF\n"},
      {"named rows", "HUMAN MKW\nMOUSE MR-\nYEAST -KW\n\nHUMAN DEF\nMOUSE DEY\nYEAST XEF\n"},
      {"MSF",
       "PileUp\n MSF: 6 Type: P ..\n Name: q Len: 6\n//\n  1   6\nq MKW DEF\na MR. DEY\nb ~KW "
       "XEF\n"},
      {"PHYLIP", " 3 6\nq MKW\na MR-\nb -KW\n\nDEF\nDEY\nXEF\n"},
      {"PHYLIP", "3 6\nq_is_human MKW\nDEF\na MR-\nDEY\nb -KW\nXEF\n"},
      {"PHYLIP", "3 6\nTENLETTERSMKWDEF\na long oneMR-DEY\nb         -KWXEF\n"},
      {"PIR", ">P1;q\nsequence:q::::\nMKW\nDEF*\n>P1;a\nsome protein\nMR-DEY*\n>P1;b\n\n-KWXEF*\n"},
      {"CSV", "key,sequence\n-1,MKWDEF\n-1,MRgg-DEY\n7,-KWXEF\n"},
      {"Clustal",
       "MUSCLE (3.8) multiple sequence alignment\n\nq MKW 3\na MR- 2\nb -KW 2\n   :\n\n"
       "q DEF 6\na DEY 5\nb XEF 5\n   *:\n"}};
  for (const auto& [format, clean] : files) {
    for (const std::string& text : test::everyday_variants(clean)) {
      INFO(text);
      const Alignment alignment = parse_alignment(text, "f");
      CHECK(alignment.source.format == format);
      CHECK(alignment.query == "MKWDEF");
      CHECK(rows_of(alignment) == Rows{"MKWDEF", "MR-DEY", "-KW-EF"});
    }
  }
}

TEST_CASE("lower case in the query keeps its positions") {
  CHECK(rows_in(">q\nMKwDE\n>a\nMR.DE\n>b\nMRyD-\n") == Rows{"MKWDE", "MR-DE", "MRYD-"});
  CHECK(rows_in(">q\nMKwDE\n>a\nMRDE\n") == Rows{"MKWDE", "MR-DE"});
  // Equally long rows, with insertions in different places.
  CHECK(rows_in(">q\nMKwDE\n>a\naMRDE\n") == Rows{"MKWDE", "MR-DE"});
}

TEST_CASE("gaps in the first row never shift positions unnoticed") {
  test::Warnings warnings;
  CHECK(rows_in("-KW-E\nMKWDE\n", {.observer = warnings.observer()}) == Rows{"-KW-E", "MKWDE"});
  CHECK(warnings.mention("may not be the query"));

  const std::string fasta = ">first\n-KW-E\n>mine/11-15\nMKWDE\n";
  CHECK(rows_in(fasta, {.observer = warnings.observer()}) == Rows{"KWE", "KWE"});
  CHECK(warnings.mention("the 3 residues of \"first\""));
  CHECK(rows_in(fasta, {.query_gaps = QueryGaps::keep}) == Rows{"-KW-E", "MKWDE"});
  CHECK(rows_in("-KW-E\nMKWDE\n", {.query_gaps = QueryGaps::drop}) == Rows{"KWE", "KWE"});

  const Alignment chosen = parse_alignment(fasta, "f", {.query_name = "mine"});
  CHECK(rows_of(chosen) == Rows{"MKWDE", "-KW-E"});
  CHECK(query_of(chosen).first_number == 11);
  CHECK_REFUSED(rows_in(fasta, {.query_name = "other"}), "no row is named");
}

TEST_CASE("a protein named like an annotation is still the query") {
  CHECK(parse_alignment(">sa_kinase\nMKWDEFLIVPQRN\n", "f").source.query_name == "sa_kinase");
  for (const std::string name : {"aa_seq", "design_consensus", "ss_pep"}) {
    CHECK(rows_in(">" + name + "\nMKWD\n>a\nMRWD\n") == Rows{"MKWD", "MRWD"});
  }
  CHECK(rows_in(">a_consensus\nMKWD\n>a\nMRWD\n") == Rows{"MRWD"});
  CHECK(rows_in(">a_consensus\nMKWD\n>a\nMRWD\n", {.query_name = "a_consensus"}).size() == 2);
}

TEST_CASE("rows of one name, and alignments of several queries, are kept apart") {
  CHECK(rows_in("CLUSTAL\n\ns MK\ns MR\n\ns WD\ns WE\n") == Rows{"MKWD", "MRWE"});
  const std::string two =
      ">q\nMKWD\n>a\nMRW-\n" + std::string(1, '\0') + ">other\nPQRS\n>b\nPQK-\n";
  test::Warnings warnings;
  CHECK(rows_in(two, {.observer = warnings.observer()}) == Rows{"MKWD", "MRW-"});
  CHECK(warnings.mention("several queries"));
  CHECK(rows_in(two, {.query_name = "other"}) == Rows{"PQRS", "PQK-"});
}

TEST_CASE("an AlphaFold 3 job gives a chain's unpaired alignment") {
  const std::string job = R"({"sequences": [{"ligand": {}},
    {"protein": {"id": ["A", "B"], "unpairedMsa": ">q\nMKWD\n>a\nMRaW-\n"}},
    {"protein": {"id": "C", "unpairedMsa": null}}]})";
  CHECK(rows_in(job, {.chain = "B"}) == Rows{"MKWD", "MRW-"});
  CHECK_REFUSED(rows_in(job), "--msa-chain");
  CHECK_REFUSED(rows_in(job, {.chain = "C"}), "no unpairedMsa");
}

TEST_CASE("a format that is not read is named") {
  CHECK_REFUSED(rows_in("PAR1\x15\x04"), "Parquet");
  CHECK_REFUSED(rows_in("\x83\xA7version"), "BinaryCIF");
  CHECK_REFUSED(rows_in("HHsearch 1.5\n>q\nMK\n"), "HH-suite profile");
  CHECK_REFUSED(rows_in("\x01\x02\x03\x04\x05\x06"), "binary");
  CHECK_REFUSED(rows_in("3 6\nq MKWDEF\na MR-DEY\n"), "3 rows of 6 columns");
  const test::ScratchFolder folder;
  CHECK_REFUSED(read_alignment(folder.write("f", std::string(17 << 20, 'W'))), "limit of 16 MB");
}

TEST_CASE("two joined chains are a complex, of which one may be chosen") {
  const std::string joined =
      "#4,3\t1,1\n>101\t102\nMKWDPQR\n>pair\nMRaWDPqQK\n>101\nMKWD---\n>102\n----PQR\n";
  CHECK(rows_in(joined) == Rows{"MKWDPQR", "MRWDPQK", "MKWD---", "----PQR"});
  CHECK(parse_alignment(joined, "f").chains == ChainLayout({4, 3}));
  CHECK(parse_alignment(joined, "f", {.chain = "B"}).chains.count() == 1);
  CHECK(rows_in(joined, {.chain = "A"}) == Rows{"MKWD", "MRWD", "MKWD"});
  CHECK(rows_in(joined, {.chain = "2"}) == Rows{"PQR", "PQK", "PQR"});
  CHECK_REFUSED(rows_in(joined, {.chain = "C"}), "no chain \"C\"");
  CHECK_REFUSED(rows_in(joined.substr(joined.find('>'))), "complex");

  const std::string in_turn = ">101\nMKWD\n>hit\nMRWD\n>102\nPQRS\n>hit\nPQKS\n";
  CHECK_REFUSED(rows_in(in_turn), "complex of 2 chains");
  CHECK(rows_in(in_turn, {.chain = "B"}) == Rows{"PQRS", "PQKS"});
  CHECK_REFUSED(rows_in(">q\nMKWD:PQR:EF\n"), "no more than two chains");
}

TEST_CASE("a sequence is letters or a file of one record") {
  const test::ScratchFolder folder;
  for (const std::string& given : {std::string("MKWD:PQR"), std::string("mkwd:pqr*"),
                                   folder.write("q.fa", ">q\nMKW\nD:PQR\n").string()}) {
    const Alignment alignment = read_sequence(given);
    CHECK(alignment.query == "MKWDPQR");
    CHECK(alignment.depth() == 1);
    CHECK(alignment.chains.label(4) == "B1");
    write_alignment(alignment, folder.path() / "q.aln");
    CHECK(read_alignment(folder.path() / "q.aln").chains == alignment.chains);
  }
  CHECK_REFUSED(read_sequence("missing.fa"), "No such file");
  CHECK_REFUSED(read_sequence("MKWD:"), "no residues");
  CHECK_REFUSED(read_sequence(folder.write("two.fa", ">a\nMKW\n>b\nMKD\n")), "--manifest");
}

TEST_CASE("a bad alignment is refused with its line and cause") {
  CHECK_REFUSED(rows_in(" \n\n"), "f: the file is empty");
  CHECK_REFUSED(rows_in("MKWD\nMKWD\nMKW\n"), "f:3: ragged rows: this row has 3 columns");
  CHECK_REFUSED(rows_in(">q\nMKWD\n>a\nMKaWD\n>b\nMKaW\n"), "f:5: ragged rows: \"b\" has 3");
  CHECK_REFUSED(rows_in(">q\nMKWD\n>a\n"), "f:3: ragged");
  CHECK_REFUSED(rows_in("MKWD\nMK7D\n"), "f:2: \"7\" cannot be part");
  CHECK_REFUSED(rows_in(">q\n----\n>a\nMKWD\n"), "f:1: the query has no residues");
  CHECK_REFUSED(rows_in(">q\nACGTTGCAACGU\n>a\nACGTNGCAACGT\n"), "DNA or RNA");
  CHECK_REFUSED(rows_in("# STOCKHOLM 1.0\nq MKWD\n"), "cut off");
  CHECK_REFUSED(rows_in("#5\t1\n>101\nMKWD\n"), "the first line says 5");
  CHECK_REFUSED(rows_in("\xFF\xFE>"), "UTF-16");
}

TEST_CASE("the limits on rows and columns are exact") {
  CHECK(parse_alignment(std::string(max_length, 'W'), "f").length() == max_length);
  CHECK_REFUSED(rows_in(std::string(max_length + 1, 'W')), "2501 positions");
  std::string deep;
  for (int64_t row = 0; row < max_depth; ++row) deep += "MW\n";
  CHECK(parse_alignment(deep, "f").depth() == max_depth);
  CHECK_REFUSED(rows_in(deep + "MW\n"), "f:1000001: more rows than the limit");
}

TEST_CASE("gzip is read, and refused if cut off") {
  const std::string packed(
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xf3\xf5\x0e"
      "\x77\xe1\x02\x00\xf3\xef\x67\x37\x05\x00\x00\x00",
      25);
  const test::ScratchFolder folder;
  CHECK(read_alignment(folder.write("a.aln", packed)).query == "MKWD");
  CHECK_REFUSED(read_alignment(folder.write("b.aln", packed.substr(0, 15))), "cut off");
  CHECK_REFUSED(read_alignment(folder.path() / "absent"), "No such file");
  CHECK_REFUSED(read_alignment(folder.path()), "directory");
}

TEST_CASE("random alignments survive insertions, wrapping and a round trip") {
  const test::ScratchFolder folder;
  for (int seed = 0; seed < 30; ++seed) {
    Random random{seed};
    const int64_t length = random.integer(20, 90);
    Rows rows(random.integer(1, 20));
    std::string a3m;
    for (std::string& row : rows) {
      const bool is_query = a3m.empty();
      row = test::random_protein(length, random);
      a3m += fmt::format("\n>name{} words\n", random.integer(0, 3));
      for (char& letter : row) {
        if (!is_query && random.chance(0.2F)) letter = '-';
        if (!is_query && random.chance(0.1F)) a3m.append(random.integer(1, 4), 'k');
        if (random.chance(0.05F)) a3m += '\n';
        a3m += letter;
      }
    }
    const Alignment alignment = parse_alignment(a3m, "f");
    CHECK(rows_of(alignment) == rows);
    const auto path = folder.path() / (seed % 2 == 0 ? "a.aln" : "a.fasta");
    write_alignment(alignment, path);
    CHECK(rows_of(read_alignment(path)) == rows);
  }
}

}  // namespace contactnet
