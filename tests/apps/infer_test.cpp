#include <fmt/format.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include <contactnet/contactnet.hpp>
#include <contactnet/core/random.hpp>
#include <contactnet/data/npy.hpp>
#include "tests/support/models.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/structures.hpp"

namespace contactnet {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using nlohmann::json;

class Workspace : public test::ScratchFolder {
 public:
  Workspace() {
    save_model(test::transparent_rrqnet(), path() / "rrqnet.h5");
    save_model(test::tiny_rcmpm(), path() / "rcmpm.h5");
    write("x.aln", "ACDEFGHIKLMN\nACDEFGHIKLMW\nWCDQFGHIRLMN\nAC-QYGHVRLAN\n");
    write("a.rr", "ACDEFGHIKLMN\n1 7 0 8 0.9\n2 10 0 8 0.8\n");
    write("b.rr", "ACDEFGHIKLMN\n3 12 0 8 0.9\n1 7 0 8 0.8\n");
    // The transparent model is sure of the pairs (1, 7) and (3, 12), and rejects the rest.
    const Tensor precision = Tensor::filled({441, 12, 12}, -200);
    for (const int at : {6, 6 * 12, 2 * 12 + 11, 11 * 12 + 2}) precision.values()[at] = 200;
    write_npy(precision, path() / "x.npy");
  }

  test::Outcome run(const std::string& command) const { return test::run_command(path(), command); }
  test::Outcome score(const std::string& arguments) const {
    return run("infer score --device cpu -m rrqnet.h5 " + arguments);
  }
  test::Outcome refine(const std::string& arguments) const {
    return run("infer refine --device cpu -m rcmpm.h5 " + arguments);
  }
  std::string read(const std::string& name) const { return read_file(path() / name); }

  /// Scores all.tsv into out/, and returns "DONE SKIPPED FAILED".
  std::string score_all(const std::string& arguments = "") const {
    const json counts = json::parse(score("--manifest all.tsv -o out --json " + arguments).out);
    return fmt::format("{} {} {}", counts["done"].dump(), counts["skipped"].dump(),
                       counts["failed"].dump());
  }
};

}  // namespace

TEST_CASE_METHOD(Workspace, "infer score reports in each format") {
  CHECK(score("-p x.npy -r a.rr b.rr").out ==
        "12 residues\n\n"
        "      ------ expected -------\n"
        "rank    F1  precision  recall  pairs  score  map\n"
        "   1  1.00       1.00    1.00      2   0.17  b.rr\n"
        "   2  0.50       0.50    0.50      2   0.08  a.rr\n\n"
        "Pairs of b.rr, with their confidence:\n"
        "  2    likely right   3-12 (1.00) 1-7 (1.00)\n");
  CHECK(score("-p x.npy -r b.rr -t T1 --top all --format rrqnet").out ==
        "T1-score: 1.0\nThe score is based on the following contacts: \n\n"
        "0 6 0 8 1.0\n2 11 0 8 1.0\n");

  CHECK(score("-p x.npy -r a.rr -o pairs.tsv").out.empty());
  CHECK_THAT(
      read("pairs.tsv"),
      StartsWith("map\ti\tj\tconfidence\tverdict\taa_i\taa_j\na.rr\t1\t7\t1\tright\tA\tH\n"));
  CHECK_THAT(read("pairs.tsv"), ContainsSubstring("\twrong\tC\tL\na.rr\t3\t12\t1\tmissed\tD\tN\n"));

  const json report = json::parse(score("-p x.npy -r a.rr b.rr --json").out);
  CHECK(report["depth"].is_null());
  CHECK(report["maps"][0]["file"] == "a.rr");
  CHECK(report["maps"][1]["contacts"] == json::parse("[[3, 12, 1.0], [1, 7, 1.0]]"));

  REQUIRE(score("-p x.npy -r a.rr -o judged.rr --plot a.svg -t '<b>'").exit_code == 0);
  CHECK(read_contact_map(path() / "judged.rr").contacts.at(0) == Contact{0, 6, 1});
  CHECK_THAT(read("a.svg"),
             ContainsSubstring(": expected precision 0.50") && !ContainsSubstring("<b>"));
}

TEST_CASE_METHOD(Workspace, "infer score reads an alignment from standard input") {
  const test::Outcome outcome = score("--msa - --contacts a.rr --json < x.aln");
  const json report = json::parse(outcome.out);
  CHECK(report["length"] == 12);
  CHECK(report["depth"] == 4);
  CHECK(report["neff"] == 3.0);
  CHECK(report["device"] == "cpu");
  CHECK(report["seconds"]["features"] > 0);
  CHECK_THAT(outcome.err, ContainsSubstring("warning: the alignment is shallow"));
}

TEST_CASE("the published tool's flags give the reference models' score") {
  const std::string model = GENERATE("keras_a", "keras_b");
  const std::string features = GENERATE("-p small/3e7u.precision.npy", "--msa small/3e7u.aln");
  const test::Outcome outcome = test::run_command(
      test::shared_path("reference"),
      fmt::format("infer score {} -r small/3e7u.top_l.rr -m {} -t T --format rrqnet --device cpu",
                  features, model));
  CHECK_THAT(outcome.out, StartsWith("T-score: 0.5\n"));
}

TEST_CASE_METHOD(Workspace, "infer refine writes the same map in each format") {
  const test::Outcome outcome = refine("--msa x.aln --contacts a.rr -o y.rr --plot y.svg --json");
  CHECK(json::parse(outcome.out)["length"] == 12);
  CHECK_THAT(read("y.rr"), ContainsSubstring("REMARK the alignment is shallow (depth 4"));
  CHECK_THAT(read("y.svg"), ContainsSubstring("<svg"));
  const auto best = [&](const std::string& name) {
    return top_contacts(read_contact_map(path() / name), 1).at(0).score;
  };
  for (const std::string name : {"y.mat", "y.npy", "y.tsv"}) {
    REQUIRE(refine("--msa x.aln --contacts a.rr -o " + name).exit_code == 0);
    CHECK(best(name) == Catch::Approx(best("y.rr")).margin(1e-4));
  }
}

TEST_CASE_METHOD(Workspace, "the name of score's output decides its format, or is refused") {
  REQUIRE(score("-p - -r a.rr -o X.JSON < x.npy").exit_code == 0);
  CHECK(json::parse(read("X.JSON"))["maps"][0]["pairs"] == 2);
  score("-p x.npy -r a.rr -o x.csv");
  CHECK_THAT(read("x.csv"), StartsWith("i,j,score,aa_i,aa_j\n1,7,1,A,H\n"));
  CHECK_THAT(score("-p x.npy -r a.rr -o - --format casp -t T1 --author 7").out,
             StartsWith("PFRMAT RR\nTARGET T1\nAUTHOR 7\n") && !ContainsSubstring("rank"));
  for (const std::string output : {"y.svg", "y.pdb", "y.npz", "y.json --format pairs"}) {
    CHECK(score("-p x.npy -r a.rr -o " + output).exit_code == 2);
  }
  CHECK_FALSE(fs::exists(path() / "y.pdb"));
}

TEST_CASE_METHOD(Workspace, "models are scored from their files alone, and written back") {
  const std::string protein = "MKWDEFHILNPQRSTVYACGWHMDKFNEQYLPTICRVSGA";
  write("m.pdb", test::atoms_of(protein, 0, 101));
  write("part.pdb", test::atoms_of(protein.substr(10), 10, 1));
  write("mutant.pdb", test::atoms_of("MKWDEA" + protein.substr(6), 0, 1));
  write("bare.rr", "1 9 0.5\n");
  const std::string alone = "--language-model none -r ";
  const json report =
      json::parse(score(alone + "m.pdb part.pdb --native m.pdb -o b.cif --plot m.svg --json").out);
  CHECK(report["maps"][0]["true_f1"] == 1);
  CHECK(report["maps"][1]["true_precision"] == 1);
  CHECK(report["maps"][1]["true_recall"] < 0.5);
  const ContactMap best = read_contact_map(path() / "b.cif");
  CHECK(best.residues[0].label == "101");
  CHECK(best.residues[0].b_factor ==
        Catch::Approx(100 * report["maps"][0]["residues"][0][1].get<double>()).margin(0.01));
  CHECK_THAT(read("m.svg"), ContainsSubstring("2. part.pdb: expected F1"));
  CHECK(score(alone + "- < m.pdb").exit_code == 0);
  CHECK_THAT(score(alone + "m.pdb mutant.pdb").err,
             ContainsSubstring("residue 6 is A, but F in m.pdb"));
  CHECK_THAT(score(alone + "bare.rr").err, ContainsSubstring("--msa or --sequence"));
}

TEST_CASE_METHOD(Workspace,
                 "refine writes chosen pairs of two chains, distances and its own score") {
  save_model(test::tiny_extended_rcmpm(), path() / "rcmpm.h5");
  const std::string query = "--sequence ACDEFGHI:KLMN --language-model none ";
  const json report = json::parse(refine(query + "-o y.rr --region A7-B2 --top 3 --distances y.npz "
                                                 "--score --scoring-model rrqnet.h5 --json")
                                      .out);
  CHECK(report["maps"][0]["pairs"] == 3);
  const ContactMap map = read_contact_map(path() / "y.rr");
  REQUIRE(map.contacts.size() == 3);
  for (const Contact& pair : map.contacts) {
    CHECK(map.chains.label(pair.i) >= "A7");
    CHECK_THAT(map.chains.label(pair.j), StartsWith("B"));
  }
  CHECK(read_contact_map(path() / "y.npz").length == 12);
  CHECK_THAT(refine(query + "-o z.rr --region 5-13").err, ContainsSubstring("past the end"));

  write("all.fa", ">p\nACDEFGHIKLMN\n>q\nWCDQFGHIRLMN\n");
  REQUIRE(
      refine("--manifest all.fa --language-model none -o out --format casp --author 7").exit_code ==
      0);
  CHECK_THAT(read("out/q.rr"), StartsWith("PFRMAT RR\nTARGET q\nAUTHOR 7\n"));
}

TEST_CASE_METHOD(Workspace, "bad input exits with 2, names its cause, and changes no file") {
  write("ragged.aln", "ACDEFGHIKLMN\nACDEFGHIKLM\n");
  write("empty.aln", "");
  write("other.rr", "WWWWWWWWWWWW\n1 7 0 8 0.9\n");
  write("far.rr", "ACDEFGHIKLMN\n1 7 0 8 0.9\n1 13 0 8 0.9\n");
  write("nan.rr", "ACDEFGHIKLMN\n1 7 0 8 0.9\n1 8 0 8 nan\n");
  write("near.rr", "ACDEFGHIKLMN\n1 3 0 8 0.9\n");
  write("cut.h5", read("rrqnet.h5").substr(0, 3000));
  write_npy(Tensor::zeros({12, 12}), path() / "flat.npy");
  const std::string earlier = read("b.rr");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"score -m rrqnet.h5 --msa ragged.aln -r a.rr", "ragged.aln:2: "},
      {"score -m rrqnet.h5 --msa empty.aln -r a.rr", "empty.aln: "},
      {"score -m rrqnet.h5 --msa x.aln -r other.rr", "other.rr"},
      {"score -m rrqnet.h5 --msa x.aln -r far.rr", "far.rr:3: "},
      {"score -m rrqnet.h5 --msa x.aln -r nan.rr", "nan.rr:3: "},
      {"score -m rrqnet.h5 --msa x.aln -r near.rr", "near.rr: no pair is 6 or more"},
      {"score -m rrqnet.h5 -p flat.npy -r a.rr", "flat.npy: a precision matrix is 441 x L x L"},
      {"score -m cut.h5 --msa x.aln -r a.rr", "cut.h5: the file is cut off"},
      {"score -m rcmpm.h5 --msa x.aln -r a.rr", "needs an rrqnet"},
      {"score --msa x.aln", "--contacts is required"},
      {"score --msa x.aln -r a.rr --top 0", "--top"},
      {"score --msa x.aln -r a.rr --plot none/a.svg", "its folder does not exist"},
      {"score --manifest all.tsv --shard 0/2", "--shard"},
      {"refine -m rcmpm.h5 --msa x.aln --contacts other.rr", "other.rr"},
      {"refine -m rcmpm.h5 --msa x.aln --contacts b.rr", "b.rr: this is also an input"}};
  for (const auto& [arguments, cause] : cases) {
    CAPTURE(arguments);
    const test::Outcome outcome = run("infer " + arguments + " -o b.rr");
    CHECK(outcome.exit_code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring(cause) && !ContainsSubstring("HDF5-DIAG"));
    CHECK(read("b.rr") == earlier);
  }
}

TEST_CASE_METHOD(Workspace, "a job too large for the memory limit is refused with the figures") {
#ifdef __SANITIZE_ADDRESS__
  SKIP("AddressSanitizer cannot start under a memory limit");
#endif
  std::string query(2000, 'A');
  Random random{1};
  for (char& letter : query) letter = state_letters[random.integer(1, 20)];
  write("long.aln", query + "\n");
  write("long.rr", "1 7 0 8 0.9\n");
  const std::string command = GENERATE("score -m rrqnet.h5", "refine -m rcmpm.h5");
  const test::Outcome outcome =
      run("ulimit -v 4000000; OMP_NUM_THREADS=1 infer " + command +
          " --device cpu --threads 1 --msa long.aln --contacts long.rr -o y.rr");
  CHECK(outcome.exit_code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("a chain of 2000 residues needs about"));
}

TEST_CASE_METHOD(Workspace, "under any address limit, a job either runs or is refused") {
#ifdef __SANITIZE_ADDRESS__
  SKIP("AddressSanitizer cannot start under a memory limit");
#endif
  std::set<int> exit_codes;
  for (int megabytes = 300; megabytes <= 1000; megabytes += 70) {
    exit_codes.insert(run(fmt::format("ulimit -v {}000; OMP_NUM_THREADS=1 infer refine -m rcmpm.h5 "
                                      "--device cpu --threads 2 --msa x.aln -o y.rr",
                                      megabytes))
                          .exit_code);
  }
  CHECK(exit_codes == std::set{0, 2});
}

TEST_CASE_METHOD(Workspace,
                 "a manifest run goes on past a failure, and repeats only what changed") {
  write("all.tsv", "id\tmsa\tcontacts\n=one\tx.aln\ta.rr,b.rr\ntwo\tlate.aln\ta.rr\n");
  const test::Outcome first = score("--manifest all.tsv -o out");
  CHECK(first.exit_code == 2);
  CHECK_THAT(first.err, ContainsSubstring("two: failed: ") && ContainsSubstring("late.aln"));
  CHECK(json::parse(read("out/=one.json"))["maps"][1]["file"] == "b.rr");
  CHECK_THAT(read("out/summary.tsv"), ContainsSubstring("\n'=one\tdone\t12\t4\t3.0\tb.rr\t2\t") &&
                                          ContainsSubstring("\ntwo\tfailed\t"));

  write("late.aln", read("x.aln"));
  CHECK(score_all() == "1 1 0");
  CHECK_THAT(read("out/summary.tsv"), ContainsSubstring("\n'=one\tskipped\t12\t4\t3.0\tb.rr\t2\t"));
  CHECK(run("cd out && infer score -m ../rrqnet.h5 --manifest ../all.tsv -o .").out ==
        "0 done, 2 skipped, 0 failed; see ./summary.tsv\n");
  write("b.rr", "ACDEFGHIKLMN\n3 11 0 8 0.9\n1 7 0 8 0.8\n");
  CHECK(score_all() == "1 1 0");
  write("out/two.json", "{");
  CHECK(score_all() == "1 1 0");
  save_model(test::transparent_rrqnet(2), path() / "rrqnet.h5");
  CHECK(score_all() == "2 0 0");
  CHECK(score_all("--top 1") == "2 0 0");
}

TEST_CASE_METHOD(Workspace, "shards divide a manifest between them") {
  write("all.tsv", "id\tmsa\tcontacts\np\tx.aln\t\nq\tx.aln\ta.rr\nr\tx.aln\t\n");
  REQUIRE(refine("--manifest all.tsv -o out --shard 2/2").exit_code == 0);
  CHECK(read("out/summary.2-of-2.tsv") ==
        "id\tstatus\tlength\tdepth\tneff\trough\tmessage\nq\tdone\t12\t4\t3.0\ta.rr\t\n");
  CHECK_FALSE(fs::exists(path() / "out/p.rr"));
  CHECK_THAT(refine("--manifest all.tsv -o out --shard 1/2").out, StartsWith("2 done"));
  CHECK_THAT(refine("--manifest all.tsv -o out").out, StartsWith("0 done, 3 skipped"));
  refine("--msa x.aln --contacts a.rr -o alone.rr");
  CHECK(read_contact_map(path() / "out/q.rr").contacts ==
        read_contact_map(path() / "alone.rr").contacts);
}

TEST_CASE_METHOD(Workspace, "a manifest's refined maps are scored as one alone is") {
  const std::string scoring = " --score --scoring-model rrqnet.h5";
  write("all.tsv", "id\tmsa\np\tx.aln\n");
  REQUIRE(refine("--manifest all.tsv -o out").exit_code == 0);
  CHECK_THAT(refine("--manifest all.tsv -o out" + scoring).out, StartsWith("1 done"));
  const json alone = json::parse(refine("--msa x.aln -o y.rr --json" + scoring).out)["maps"][0];
  CHECK_THAT(read("out/summary.tsv"), ContainsSubstring("\texpected_f1\tmessage\np\tdone\t") &&
                                          ContainsSubstring(fmt::format(
                                              "\t{:.4f}\t\n", alone["expected_f1"].get<double>())));
}

TEST_CASE_METHOD(Workspace, "a result that cannot be stored fails, in its place in the table") {
  write("all.tsv", "id\tmsa\np\tx.aln\nq\tx.aln\nr\tabsent.aln\ns\tx.aln\n");
  fs::create_directories(path() / "out/.finished/q.rr.receipt");
  CHECK_THAT(refine("--manifest all.tsv -o out").out, StartsWith("2 done, 0 skipped, 2 failed"));
  CHECK_THAT(run("cut -f 1,2 out/summary.tsv").out,
             ContainsSubstring("p\tdone\nq\tfailed\nr\tfailed\ns\tdone\n"));
  CHECK_FALSE(fs::exists(path() / "out/q.rr"));
}

TEST_CASE_METHOD(Workspace, "a manifest run writes over no target's input") {
  write("all.tsv", "id\tmsa\tcontacts\na\tx.aln\t\nb\tx.aln\tb.rr\nc\tx.aln\ta.rr\n");
  const std::string earlier = read("a.rr") + read("b.rr");
  CHECK_THAT(refine("--manifest all.tsv -o .").out, StartsWith("1 done, 0 skipped, 2 failed"));
  CHECK(read("a.rr") + read("b.rr") == earlier);
}

}  // namespace contactnet
