#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include <contactnet/core/files.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/data/profile.hpp>
#include <contactnet/models/inference/live_features.hpp>
#include <contactnet/models/inference/prediction.hpp>
#include <contactnet/models/model.hpp>
#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/models.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

/// A folder that holds family.aln, with the library's features of it.
struct Family {
  Family() { write_alignment(alignment, path("family.aln")); }

  std::filesystem::path path(const std::string& name) const { return folder.path() / name; }
  Outcome run(const std::string& arguments) const {
    return run_command(folder.path(), "contactnet " + arguments + " --msa family.aln --device cpu");
  }
  bool holds_map(const std::string& name, const Tensor& expected) const {
    return worst_error(context, matrix_from_map(read_contact_map(path(name))), expected) < 1e-5;
  }

  ScratchFolder folder;
  Random random{1};
  Alignment alignment = random_family(19, 120, random);
  Context context = cpu_context();
  AlignmentFeatures features{context, alignment};
};

TEST_CASE_METHOD(Family, "couplings writes the method's map", "[features]") {
  const auto [name, output, method] = GENERATE(table<std::string, std::string, CouplingMethod>(
      {{"plmDCA", "map.rr", CouplingMethod::plmdca},
       {"mfdca", "map.mat", CouplingMethod::mfdca},
       {"precision", "map.npy", CouplingMethod::precision},
       {"mi", "map.npy", CouplingMethod::mi},
       {"mi-apc", "map.mat", CouplingMethod::mi_apc}}));
  const Outcome outcome =
      run("couplings --json --potential energy.npy --method " + name + " -o " + output);
  REQUIRE(outcome.exit_code == 0);
  CHECK(holds_map(output, features.couplings(method)));
  CHECK(worst_error(context, read_npy(path("energy.npy")), features.potential()) == 0);
  const auto summary = nlohmann::json::parse(outcome.out);
  CHECK(summary["length"] == 19);
  CHECK(summary["depth"] == 120);
  CHECK(summary["neff"] == features.neff());
}

TEST_CASE_METHOD(Family, "features writes each kind", "[features]") {
  const auto array = [&](const std::string& kind) {
    REQUIRE(run("features -o out.npy --kind " + kind).exit_code == 0);
    return read_npy(path("out.npy"));
  };
  CHECK(std::ranges::equal(array("weights").values(), features.weights()));
  CHECK(worst_error(context, precision_from_file_layout(context, array("precision")),
                    features.precision()) < 1e-5);
  CHECK(worst_error(context, array("potential"), features.potential()) == 0);
  CHECK(worst_error(context, array("pssm"), features.pssm()) == 0);

  REQUIRE(run("features --kind pssm -o out.pssm").exit_code == 0);
  const Tensor rounded = read_profile(path("out.pssm"), ProfileKind::pssm, query_of(alignment));
  CHECK(worst_error(context, rounded, features.pssm()) < 0.1);
}

TEST_CASE_METHOD(Family, "features predicts properties with a given model", "[features]") {
  const Model model = tiny_rcmpm();
  save_model(model, path("model.h5"));
  Evidence evidence(alignment);
  LiveFeatures source(context, evidence);
  const Profiles expected = complete_profiles(context, model.graph(property_part), source);
  for (const std::string name : {"out.ss3", "out.acc", "out.tsv"}) {
    REQUIRE(run("features --kind properties -m model.h5 -o " + name).exit_code == 0);
  }
  const Query query = query_of(alignment);
  CHECK(worst_error(context, read_profile(path("out.ss3"), ProfileKind::secondary_structure, query),
                    expected.secondary_structure) < 2e-3);
  CHECK(worst_error(context, read_profile(path("out.acc"), ProfileKind::accessibility, query),
                    expected.accessibility) < 2e-3);
  CHECK_THAT(read_file(path("out.tsv")),
             StartsWith("position\tresidue\thelix\tstrand\tcoil\tburied\tmedium\texposed\n1\t"));
}

TEST_CASE_METHOD(Family, "weights are one a line, and a shallow alignment is named", "[features]") {
  folder.write("family.aln", "MKWLE\nMKWLE\nMRWIE\n");
  const Outcome outcome = run("features --kind weights -o weights.txt --quiet");
  CHECK(outcome.exit_code == 0);
  CHECK(read_file(path("weights.txt")) == "0.5\n0.5\n1\n");
  CHECK_THAT(outcome.err, ContainsSubstring("shallow (depth 3, Neff 2.0)"));
}

TEST_CASE_METHOD(Family, "a bad request for features is refused", "[features]") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>(
      {{"features --kind precision -o out.txt", "must end in .npy"},
       {"features --kind entropy -o out.txt", "entropy"},
       {"features --kind weights -o family.aln", "family.aln"},
       {"couplings -o out.txt", "must end in .rr"},
       {"couplings -o absent/out.rr", "absent"},
       {"couplings -o out.rr --potential ./out.rr", "its own name"}}));
  const Outcome outcome = run(arguments);
  CHECK(outcome.exit_code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
  CHECK(read_alignment(path("family.aln")).states == alignment.states);
}

TEST_CASE("a job that cannot fit is refused with the figure", "[features]") {
  CHECK_THROWS_WITH(require_memory(cpu_context(), 2500, int64_t{1} << 60),
                    ContainsSubstring("a chain of 2500 residues needs about"));
}

}  // namespace
}  // namespace contactnet::test
