#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>

#include <contactnet/core/files.hpp>
#include "tests/support/paths.hpp"
#include "tests/support/programs.hpp"

namespace contactnet {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;
using Catch::Matchers::StartsWith;

struct Folder : test::ScratchFolder {
  Folder() {
    write("x.aln", "ACDEFGHIKLMN\nACDEFGHIKLMW\nWCDEYGHIRLMN\n");
    write("a.rr", "ACDEFGHIKLMN\n1 7 0 8 0.9\n2 12 0 8 0.5\n");
  }
  test::Outcome run(const std::string& command) const { return test::run_command(path(), command); }
  std::string read(const std::string& name) const { return read_file(path() / name); }
};

}  // namespace

TEST_CASE_METHOD(Folder, "a descriptor's name adds to the file that the shell has opened") {
  for (const std::string name : {"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link.svg"}) {
    INFO(name);
    run("ln -sf /dev/stdout link.svg; { echo before; contactnet plot --contacts a.rr -o " + name +
        "; echo after; } > job.log");
    CHECK_THAT(read("job.log"), StartsWith("before\n<") && EndsWith("</svg>\nafter\n"));
  }
}

TEST_CASE_METHOD(Folder, "a replaced file keeps its mode, and a link stays a link") {
  REQUIRE(run("echo old > b.rr; chmod 600 b.rr; ln -s b.rr c.rr; contactnet convert a.rr -o c.rr")
              .exit_code == 0);
  CHECK(fs::is_symlink(path() / "c.rr"));
  CHECK(fs::status(path() / "b.rr").permissions() == static_cast<fs::perms>(0600));
  CHECK_THAT(read("b.rr"), StartsWith("PFRMAT RR"));
}

TEST_CASE_METHOD(Folder, "no output lands on an input or on another output") {
  CHECK_THAT(run("contactnet convert - -o a.rr < a.rr").err, ContainsSubstring("also an input"));
  CHECK_THAT(run("infer score --msa x.aln -r a.rr -o ./b.svg --plot b.svg").err,
             ContainsSubstring("b.svg"));
  CHECK_FALSE(fs::exists(path() / "b.svg"));
}

TEST_CASE_METHOD(Folder, "gzip is written by name, and read whole or refused") {
  REQUIRE(run("contactnet convert a.rr -o b.RR.gz && gzip -t b.RR.gz").exit_code == 0);
  CHECK_THAT(read("b.RR.gz"), StartsWith("PFRMAT RR"));
  run("gzip -c x.aln > two.gz; gzip -c x.aln >> two.gz; cat two.gz x.aln > mixed.gz");
  CHECK(read("two.gz") == read("x.aln") + read("x.aln"));
  CHECK_THAT(run("contactnet inspect mixed.gz").err, ContainsSubstring("trailing bytes"));
}

TEST_CASE_METHOD(Folder, "a manifest run replaces only what it wrote") {
  write("all.tsv", "id\tmsa\na\tx.aln\nb\tx.aln\n");
  const std::string own = read("a.rr");
  const std::string command = "infer refine --manifest all.tsv -o .";
  CHECK_THAT(run(command).err, ContainsSubstring("a.rr: this file exists"));
  CHECK(read("a.rr") == own);
  write("b.rr", "my notes");
  CHECK_THAT(run(command).out, StartsWith("1 done, 0 skipped, 1 failed"));
  CHECK(read("b.rr.changed") == "my notes");
  write("summary.tsv", "my table");
  CHECK(run(command).exit_code == 2);
  CHECK(read("summary.tsv") == "my table");
}

TEST_CASE_METHOD(Folder, "a run finishes though its messages cannot be written") {
  write("all.tsv", "id\tmsa\np\tx.aln\nq\tx.aln\n");
  CHECK_THAT(run("infer refine --manifest all.tsv -o out 2>/dev/full").out, StartsWith("2 done"));
}

}  // namespace contactnet
