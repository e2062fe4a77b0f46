#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include <contactnet/core/files.hpp>
#include "tests/support/models.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/programs.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

/// A query of 12 residues, a map of it with one true pair in two, and its true contacts.
struct Workplace {
  Workplace() {
    folder.write("q.a3m", ">q\nMKWDEFHILNPQ\n>a\nMRaaWDEFHILN--\n");
    folder.write("t<\"=.mine.rr", "1 9 0 8 0.75\n3 12 0 8 0.5\n");
    folder.write("truth.rr", "MKWDEFHILNPQ\n1 9 0 8 1\n2 9 0 8 1\n2 10 0 8 1\n4 11 0 8 1\n");
  }

  test::Outcome run(const std::string& command) const {
    return test::run_command(folder.path(), command);
  }

  json json_of(const std::string& command) const {
    const test::Outcome outcome = run(command + " --json");
    INFO(outcome.err);
    REQUIRE(outcome.exit_code == 0);
    return json::parse(outcome.out);
  }

  test::ScratchFolder folder;
  const std::string map = "'t<\"=.mine.rr'";
};

}  // namespace

TEST_CASE_METHOD(Workplace, "evaluate prints the CASP table, with null for an empty range") {
  const std::string command = "contactnet evaluate --msa q.a3m --native truth.rr --contacts " + map;
  const json report = json_of(command);
  CHECK(report["file"] == "t<\"=.mine.rr");
  CHECK(report["length"] == 12);
  CHECK(report["precision"]["short"]["L/10"] == 1);
  CHECK(report["precision"]["all"]["L"] == 0.5);
  CHECK(report["recall"]["all"]["L"] == 0.25);
  CHECK(report["true_contacts"]["all"] == 4);
  CHECK(report["precision"]["long"]["L"].is_null());
  CHECK_THAT(run(command).out, ContainsSubstring("1/2      0.500   0.250  0.333"));
}

TEST_CASE_METHOD(Workplace, "evaluate goes on past a manifest's bad target, and then fails") {
  folder.write("m.tsv",
               "id\tmsa\tnative\tcontacts\nlost\tq.a3m\ttruth.rr\tabsent.rr\n"
               "t<\"=\tq.a3m\ttruth.rr\tt<\"=.mine.rr\n");
  const test::Outcome outcome = run("contactnet evaluate --manifest m.tsv --json");
  CHECK(outcome.exit_code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("lost is left out: absent.rr"));
  const json report = json::parse(outcome.out);
  CHECK(report["maps"][0]["id"] == "t<\"=");
  CHECK(report["methods"]["mine"]["precision"]["all"]["L"] == 0.5);
}

TEST_CASE_METHOD(Workplace, "inspect reads files, gzip on standard input, and models") {
  const json alignment = json_of("gzip < q.a3m | contactnet inspect -");
  CHECK(alignment["kind"] == "alignment");
  CHECK(alignment["length"] == 12);
  CHECK(alignment["depth"] == 2);
  const json contacts = json_of("contactnet inspect " + map);
  CHECK(contacts["pairs"] == 2);
  CHECK(contacts["top"] == json{1, 9, 0.75});
  Model model = test::transparent_rrqnet();
  model.notes["config"] = "seed: 1\ntraining.crop: 8\n";
  save_model(model, folder.path() / "m.h5");
  CHECK(json_of("contactnet inspect m.h5")["network"] == "rrQNet");
  CHECK_THAT(run("contactnet inspect m.h5").out, ContainsSubstring("1\n    training.crop: 8\n"));
}

TEST_CASE_METHOD(Workplace, "convert renumbers along the query, and spares its input") {
  folder.write("ecs", "0 M 8 L 0 0.75\n2 W 11 Q 0 0.5\n");
  REQUIRE(run("contactnet convert ecs --sequence mkwdefhilnpq -o out.tsv").exit_code == 0);
  CHECK(read_file(folder.path() / "out.tsv") ==
        "i\tj\tscore\taa_i\taa_j\n1\t9\t0.75\tM\tL\n3\t12\t0.5\tW\tQ\n");
  REQUIRE(run("contactnet convert q.a3m -o q.aln").exit_code == 0);
  CHECK(read_file(folder.path() / "q.aln") == "MKWDEFHILNPQ\nMRWDEFHILN--\n");
  CHECK(run("contactnet convert truth.rr -o ./truth.rr").exit_code == 2);
  CHECK(run("contactnet convert ecs --sequence MKWDEFHIANPQ -o out.tsv").exit_code == 2);
  CHECK(read_file(folder.path() / "out.tsv").ends_with("Q\n"));
}

TEST_CASE_METHOD(Workplace, "the flags that choose pairs mean the same in every command") {
  const std::string flags = " --msa q.a3m --top L/5 --region 2-11 --min-separation 7";
  CHECK(run("contactnet convert truth.rr --format tsv -o -" + flags).out ==
        "i\tj\tscore\taa_i\taa_j\n2\t9\t1\tK\tL\n2\t10\t1\tK\tN\n");
  const json report =
      json_of("cat truth.rr | contactnet evaluate --native - --contacts truth.rr truth.rr" + flags);
  CHECK(report["maps"][1]["candidates"]["pairs"] == 2);
  CHECK(report["maps"][1]["true_contacts"]["all"] == 3);
  CHECK_THAT(run("contactnet plot --contacts truth.rr -o -" + flags).out,
             ContainsSubstring(">2 pairs<"));
  const test::Outcome outside = run("contactnet convert truth.rr -o x.rr --region 2-13");
  CHECK(outside.exit_code == 2);
  CHECK_THAT(outside.err, ContainsSubstring("past the end"));
}

TEST_CASE_METHOD(Workplace, "evaluate finds a run's maps in any format, and judges an interface") {
  folder.write("both.rr", "A6 B1 1\nA1 B6 1\n");
  folder.write("m.tsv", "id\tsequence\tnative\nx\tMKWDEF:HILNPQ\tboth.rr\n");
  run("mkdir out; echo A6 B1 0.9 | contactnet convert - --sequence MKWDEF:HILNPQ -o out/x.npy");
  const json report = json_of("contactnet evaluate --manifest m.tsv --maps out");
  CHECK(report["maps"][0]["recall"]["inter"]["10"] == 0.5);
  CHECK(report["methods"]["out"]["precision"]["inter"]["L/5"] == 1);
}

TEST_CASE_METHOD(Workplace,
                 "a name that says another format is refused, and score points to infer") {
  CHECK(run("contactnet features --msa q.a3m --kind pssm -o x.json").exit_code == 2);
  CHECK_THAT(run("contactnet score --msa q.a3m").err, ContainsSubstring("run infer score"));
}

TEST_CASE_METHOD(Workplace, "plot names its picture after the map, as text") {
  REQUIRE(run("contactnet plot --native truth.rr -o p.svg --contacts " + map).exit_code == 0);
  CHECK_THAT(read_file(folder.path() / "p.svg"), ContainsSubstring("<title>t&#60;&#34;=.mine.rr<"));
  CHECK(run("contactnet plot -o p.png --contacts " + map).exit_code == 2);
}

TEST_CASE_METHOD(Workplace, "each file command's help has an example") {
  for (const char* name : {"evaluate", "convert", "inspect", "plot"}) {
    CHECK_THAT(
        run(fmt::format("contactnet {} --help", name)).out,
        ContainsSubstring("Examples:") && ContainsSubstring(fmt::format("  contactnet {} ", name)));
  }
}

}  // namespace contactnet
