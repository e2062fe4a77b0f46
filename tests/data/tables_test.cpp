#include <catch2/catch_approx.hpp>

#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/manifest.hpp>
#include <contactnet/data/profile.hpp>
#include "tests/data/reading.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Values = std::vector<float>;

Values values_of(const Tensor& tensor) {
  return {tensor.values().begin(), tensor.values().end()};
}

}  // namespace

TEST_CASE("secondary structure comes out as H E C from each program's own order") {
  const std::string files[] = {
      "# PSIPRED VFORMAT\n\n1 M C 0.500 0.250 0.250\n2 K E 0.000 0.125 0.375\n",
      "1 M C 0.500 0.250 0.250\n2 K E 0.000 0.250 0.750\n",
      "#DeepConCNF_SS3\n1 M C 0.250 0.250 0.500\n2 K E 0.250 0.750 0.000\n",
      "1 M C 0.250 0.250 0.500\n2 K E 0.250 0.750 0.000\n",
      "1 M L 0.125 0.125 0 0.125 0.125 0 0 0.5\n2 K E 0 0 0.25 0.5 0.25 0 0 0\n"};
  for (const std::string& clean : files) {
    for (const std::string& text : test::everyday_variants(clean)) {
      INFO(text);
      const Profile profile = parse_profile(text, "f");
      CHECK(profile.kind == ProfileKind::secondary_structure);
      CHECK(profile.sequence == "MK");
      CHECK(values_of(profile.values) == Values{0.25, 0.25, 0.5, 0.25, 0.75, 0});
    }
  }
  CHECK(values_of(parse_profile("Conf: 9\nPred: E\n  AA: M\n  10 20\n", "f").values)[1] > 0.9);
  CHECK(values_of(parse_profile(">q\nCH\n", "f").values) == Values{0, 0, 1, 1, 0, 0});
}

TEST_CASE("accessibility comes out as B M E, and unknown rows stay zero") {
  const Profile raptorx = parse_profile("1 M E 0 0.25 0.75\n2 K B 1 0 0\n3 W X 0 0 0\n", "f");
  CHECK(raptorx.kind == ProfileKind::accessibility);
  CHECK(values_of(raptorx.values) == Values{0, 0.25, 0.75, 1, 0, 0, 0, 0, 0});

  const Values solv = values_of(parse_profile("1 M 0.01\n2 K 0.25\n3 W 0.8\n", "f").values);
  for (const int state : {0, 1, 2}) CHECK(solv[4 * state] > 0.7);
  CHECK(solv[3] + solv[4] + solv[5] == Catch::Approx(1));

  const Values scratch = values_of(parse_profile(">q\ne-\n", "f").values);
  CHECK(scratch == Values{0, 1.0F / 3, 2.0F / 3, 2.0F / 3, 1.0F / 3, 0});
}

TEST_CASE("a PSSM is reordered, and fused columns are parted") {
  const std::string row = "  1 M   1-10-11  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20";
  const std::string text = row +
                           "   0   0   0   0   0   0   0   0   0   0   0   0 100   0   0   0   0   "
                           "0   0   0  0.52 inf\n\n"
                           "   K  Lambda\nStandard Ungapped 0.13 0.31\n";
  CHECK(values_of(parse_profile(text, "f").values) ==
        Values{1, 5, 4, 7, 14, 8, 9, 10, 12, 11, 13, -11, 15, 6, -10, 16, 17, 20, 18, 19});
}

TEST_CASE("random profiles survive a round trip") {
  const test::ScratchFolder folder;
  for (const ProfileKind kind :
       {ProfileKind::pssm, ProfileKind::secondary_structure, ProfileKind::accessibility}) {
    for (const int length : {1, 2, 3, 5, 120}) {
      Random random{length};
      const Profile profile{kind, test::random_protein(length, random),
                            Tensor::zeros({length, kind == ProfileKind::pssm ? 20 : 3})};
      for (int i = 0; i < length; ++i) {
        const std::span<float> row = profile.values.slice(i, 1).values();
        for (int share = 0; share < 8; ++share) {
          row[random.integer(0, std::ssize(row) - 1)] +=
              kind == ProfileKind::pssm ? random.integer(-12, 12) : 0.125;
        }
      }
      write_profile(profile, folder.path() / "p");
      CHECK(values_of(
                read_profile(folder.path() / "p", kind, Query::of_sequence(profile.sequence))) ==
            values_of(profile.values));
    }
  }
}

TEST_CASE("a profile of another kind or sequence is refused") {
  const test::ScratchFolder folder;
  const auto read = [&](std::string_view text, const std::string& query) {
    return read_profile(folder.write("f", text), ProfileKind::accessibility,
                        Query::of_sequence(query));
  };
  CHECK_REFUSED(read("1 M 0.1\n2 K 0.2\n", "MR"), "position 2 is K, but R in the query");
  CHECK_REFUSED(read("1 M 0.1\n2 K 0.2\n", "MKW"), "2 residues and the query has 3");
  CHECK_REFUSED(read("1 M H 1 0 0\n", "M"), "profile of secondary structure, where");
  CHECK_REFUSED(read("1 M 0.1\n3 K 0.2\n", "MK"), "f:2: expected residue 2");
  CHECK_REFUSED(read("1 M 0.1\n2 K 85\n", "MK"), "f:2: the value \"85\" is not between");
  CHECK_REFUSED(read("1 M B 1 0 0\n2 K B 1 0", "MK"), "f:2: this row's fields differ");
}

TEST_CASE("manifests give the same rows as spreadsheets save them") {
  const std::string files[] = {
      "id\tnote\tmsa\tcontacts\tss_labels\na<\"=b\t\tm/a.aln\tx.rr,/y.rr\ta.ss3\nc\tz\tc.aln\n",
      "ID,Note,MSA,Contacts,ss_labels,,\n\"a<\"\"=b\",\"x, y\", m/a.aln ,\"x.rr, "
      "/y.rr\",a.ss3,,\n,,,,\nc,,c.aln,,,,\n",
      "sep=;\nss_labels;id;msa;contacts\na.ss3;a<\"=b;m/a.aln;x.rr,/y.rr\n# later\n;c;c.aln;\n",
      "ss_labels\tid\tmsa\tcontacts\na.ss3\ta<\"=b\tm/a.aln\tx.rr,/y.rr\n\tc\tc.aln\n",
      "id     msa      contacts    ss_labels\na<\"=b  m/a.aln  x.rr,/y.rr  a.ss3\nc      c.aln\n"};
  for (const std::string& clean : files) {
    for (const std::string& text : test::everyday_variants(clean)) {
      INFO(text);
      const std::vector<ManifestRow> rows = parse_manifest(text, "set/manifest.tsv");
      REQUIRE(rows.size() == 2);
      CHECK(rows[0].id == "a<\"=b");
      CHECK(rows[0].msa == "set/m/a.aln");
      CHECK(rows[0].contacts == std::vector<std::filesystem::path>{"set/x.rr", "/y.rr"});
      CHECK(rows[0].ss_labels == "set/a.ss3");
      CHECK(rows[0].ss.empty());
      CHECK(rows[1].cluster == "c");
      CHECK(rows[1].msa == "set/c.aln");
      CHECK(rows[1].contacts.empty());
    }
  }
}

TEST_CASE("a bad manifest is refused with its line and cause") {
  for (const std::string id : {"../up", "/etc/x", "a\\b", "..", ".hidden", "bell\a"}) {
    CHECK_REFUSED(parse_manifest("id\tmsa\n" + id + "\ta\n", "f"), "cannot name a file");
  }
  CHECK_REFUSED(parse_manifest("id\tmsa\na\tx\nb\tx\na\ty\n", "f"),
                "f:4: the id \"a\" is already used on line 2");
  CHECK_REFUSED(parse_manifest("id\tmsa\na\t\n", "f"), "f:2: msa is empty");
  CHECK_REFUSED(parse_manifest("id\tmsa\na\tx\n", "f", {"native"}),
                "f:1: the header has no column named native");
  CHECK_REFUSED(parse_manifest("id,msa,contacts\na,x,p.rr,q.rr\n", "f"), "f:2: 4 cells under 3");
  CHECK_REFUSED(parse_manifest("id,msa,msa\na,x,y\n", "f"), "two columns are named msa");
  CHECK_REFUSED(parse_manifest("id,msa\na,\"x\n", "f"), "f:2: a quote is left open");
  CHECK_REFUSED(parse_manifest("a\tx\n", "f"), "no header");
  CHECK_REFUSED(parse_manifest("id\tmsa\n", "f"), "no targets");
}

TEST_CASE("a file's kind is told from its content") {
  CHECK(kind_of("MKWD\nMRWD\n", "f") == FileKind::alignment);
  CHECK(kind_of("CLUSTAL W\n\n1 MKWD 4\n2 MRWD 4\n", "f") == FileKind::alignment);
  CHECK(kind_of(">q\nMKWD\n1 4 0 8 1\n", "f") == FileKind::contacts);
  CHECK(kind_of("1 M 4 D 0 1\n", "f") == FileKind::contacts);
  CHECK(kind_of("1 M 4 -1 0 1\n", "f") == FileKind::profile);
  CHECK(kind_of(">q\nee-e\n", "f") == FileKind::profile);
  CHECK(kind_of("data_x\nloop_\n", "f") == FileKind::structure);
  CHECK(kind_of("epoch\ttrain_loss\n1\t0.5\n", "f") == FileKind::training_log);
  CHECK(kind_of("1\n0.5\n", "f") == FileKind::weights);
  CHECK(parse_weights("1 0.5 0.25\n", "f") == std::vector{1.0, 0.5, 0.25});
}

TEST_CASE("a manifest's misspelt column is refused, and an unrelated one is ignored") {
  for (const std::string name : {"contact", "Contcats", "contacts_file", "maps", "contact map",
                                 "nativ", "chains", "psm", "ss2", "ss-label"}) {
    INFO(name);
    CHECK_REFUSED(parse_manifest("id\tmsa\t" + name + "\na\tx\ty\n", "f"), "is not known; name it");
  }
  CHECK(parse_manifest("id\tmsa\tlength\tn_contacts\tactive\tmass\tsd\na\tx\n", "f").size() == 1);
}

TEST_CASE("a target may be a sequence, in a column or as a FASTA record") {
  const std::vector<ManifestRow> rows =
      parse_manifest("id,sequence\na,MKW:DE\nb,b.fa\n", "set/m.csv");
  CHECK(alignment_of(rows.at(0)).query == "MKWDE");
  CHECK(rows.at(1).sequence == "set/b.fa");
  for (const std::string& text : test::everyday_variants(">a/1-5 first\nMKW\nDE\n>b\nPQ\n")) {
    const std::vector<ManifestRow> records = parse_manifest(text, "f");
    CHECK(records.at(0).id == "a_1-5");
    CHECK(records.at(0).sequence == "MKWDE");
    CHECK(records.at(1).sequence == "PQ");
  }
  CHECK_REFUSED(parse_manifest("id,msa,sequence\na,,\n", "f"), "f:2: msa is empty");
}

}  // namespace contactnet
