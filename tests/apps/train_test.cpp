#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <chrono>

#include <contactnet/core/files.hpp>
#include <contactnet/train/checkpoint.hpp>
#include "tests/support/corpus.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;
using test::run_command;

constexpr const char* train = "train_rrqnet config.yaml --device cpu --threads 1 --resume";

}  // namespace

TEST_CASE("twenty kills at random moments change nothing in the trained model") {
  const test::ScratchFolder folder;
  test::write_training_run(folder, test::tiny_paper_rrqnet);
  const std::string command = fmt::format("{} --set training.epochs=40", train);
  const auto started = std::chrono::steady_clock::now();
  REQUIRE(run_command(folder.path(), command + " output=whole data.cache=whole/cache").exit_code ==
          0);
  const std::chrono::duration<float> whole = std::chrono::steady_clock::now() - started;

  Random random{3};
  for (int kill = 0; kill < 20; ++kill) {
    const float delay = random.uniform(0.02F, 0.2F) * whole.count();
    const test::Outcome outcome = run_command(
        folder.path(), fmt::format("timeout --foreground -s KILL {} {}", delay, command));
    CHECK_THAT(outcome.err, !ContainsSubstring("error:"));
  }
  REQUIRE(run_command(folder.path(), command).exit_code == 0);
  CHECK(read_file(folder.path() / "run/model.h5") == read_file(folder.path() / "whole/model.h5"));
  CHECK(run_command(folder.path(), "ls -A run").out == "checkpoint.h5\nmetrics.tsv\nmodel.h5\n");
}

TEST_CASE("SIGTERM saves a checkpoint and ends the run") {
  const test::ScratchFolder folder;
  test::write_training_run(folder, test::tiny_paper_rrqnet);
  const test::Outcome outcome = run_command(
      folder.path(), fmt::format("{} --set training.epochs=100000 & until [ -f run/metrics.tsv ] "
                                 "|| ! kill -0 $!; do sleep 0.02; done; kill $!; wait $!",
                                 train));
  CHECK(outcome.exit_code == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("--resume"));
  CHECK(load_checkpoint(folder.path() / "run/checkpoint.h5").position.step > 0);
}

TEST_CASE("two MPI ranks train as one process does with the same batch") {
  if (std::string_view(CONTACTNET_MPIEXEC).empty()) SKIP("built without MPI");
  const test::ScratchFolder folder;
  test::write_training_run(folder, test::tiny_compact_rrqnet);
  const std::string command = fmt::format("{} --set optimiser.name=sgd optimiser.clip=1", train);
  REQUIRE(run_command(folder.path(), command + " output=one").exit_code == 0);
  const std::string launch =
      "HYDRA_IFACE=lo UCX_TLS=self,sm " CONTACTNET_MPIEXEC " -host localhost -n 2 ";
  const test::Outcome outcome = run_command(folder.path(), launch + command + " output=two");
  CAPTURE(outcome.err);
  REQUIRE(outcome.exit_code == 0);
  CHECK(outcome.out == "two/model.h5\n");
  const auto weights = [&](const char* run) {
    return load_checkpoint(folder.path() / run / "checkpoint.h5").arrays.at("parameters");
  };
  CHECK(test::worst_error(test::cpu_context(), weights("two"), weights("one")) < 1e-4);
  CHECK(run_command(folder.path(), launch + command + " output=odd training.batch=3").exit_code ==
        2);
}

}  // namespace contactnet
