#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>
#include <string>
#include <vector>

#include <contactnet/core/files.hpp>
#include <contactnet/data/evaluation.hpp>
#include <contactnet/models/inference/refiner.hpp>
#include <contactnet/train/checkpoint.hpp>
#include <contactnet/train/train_models.hpp>
#include "tests/support/corpus.hpp"
#include "tests/support/devices.hpp"

namespace contactnet {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

fs::path run_rrqnet(const Context& context, const fs::path& config,
                    const std::vector<std::string>& overrides = {},
                    RunStart start = RunStart::resume) {
  ProcessGroup alone;
  return train_rrqnet(context, Config(config, overrides), start, alone);
}

/// Cancels at this report of training or validation progress.
Context interrupted_context(int reports) {
  const auto go_on = [reports](const Progress& progress) mutable {
    return (progress.stage != "training" && progress.stage != "network") || --reports > 0;
  };
  return Context({.device = "cpu", .threads = 1, .observer = {.on_progress = go_on}});
}

std::vector<double> training_losses(const fs::path& run) {
  std::istringstream log(read_file(run / metrics_file));
  std::vector<double> losses;
  std::string line;
  for (std::getline(log, line); std::getline(log, line);)
    losses.push_back(std::stod(line.substr(line.find('\t'))));
  return losses;
}

}  // namespace

TEST_CASE("training lowers rrQNet's loss", "[device]") {
  const Context context = test::each_device();
  for (const char* model : {test::tiny_paper_rrqnet, test::tiny_compact_rrqnet}) {
    const test::ScratchFolder folder;
    const fs::path file =
        run_rrqnet(context, test::write_training_run(folder, model), {"training.epochs=10"});
    const std::vector<double> losses = training_losses(file.parent_path());
    REQUIRE(losses.size() == 10);
    CHECK(losses.back() < 0.7 * losses.front());
    CHECK(load_model(file).kind == ModelKind::rrqnet);
  }
}

TEST_CASE("a trained RCMPM finds the contacts of a chain that it has not seen", "[device]") {
  const Context context = test::each_device();
  const test::ScratchFolder folder;
  const fs::path config = test::write_training_run(
      folder, "{sequence: {blocks: 1, width: 4}, pairs: {blocks: 1, width: 8, norm: instance}}");
  ProcessGroup alone;
  const fs::path file =
      train_rcmpm(context, Config(config, {"training.epochs=10", "properties.model.blocks=0"}),
                  RunStart::fresh, alone);
  const ContactMap map = Refiner(load_model(file)).refine(folder.path() / "valid0.aln").refined;
  const NativeContacts native = read_native(folder.path() / "valid0.rr", map);
  CHECK(judge_top(map, native, 5).correct == 5);
  CHECK(fs::exists(run_rrqnet(
      context, test::write_training_run(folder, test::tiny_compact_rrqnet),
      {"maps.refiners=" + file.string(), "output=" + (folder.path() / "second").string()})));
}

TEST_CASE("a run can start from a model whose layers it has, and take thinned copies") {
  const test::ScratchFolder folder;
  const Context context = test::cpu_context();
  const fs::path config = test::write_training_run(folder, test::tiny_compact_rrqnet);
  const fs::path first = run_rrqnet(context, config, {"training.epochs=10"});
  const auto run_from_first = [&](const char* name, const std::string& setting) {
    return run_rrqnet(
        context, config,
        {"start_from=" + first.string(), "output=" + (folder.path() / name).string(), setting});
  };
  CHECK(training_losses(run_from_first("second", "seed=2").parent_path())[0] <
        0.7 * training_losses(first.parent_path())[0]);
  CHECK(fs::exists(run_from_first("thinned", "data.thinned_share=1")));
  CHECK(training_losses(run_from_first("grown", "model.triangle_every=1").parent_path())[0] <
        0.7 * training_losses(first.parent_path())[0]);
  const fs::path wary = run_rrqnet(
      context, config, {"maps.wrong_weight=20", "output=" + (folder.path() / "wary").string()});
  CHECK(training_losses(wary.parent_path())[0] > training_losses(first.parent_path())[0]);
  CHECK_THROWS_WITH(run_from_first("shorter", "model.evolutionary_blocks=0"),
                    ContainsSubstring("its layer 'evolutionary.1.first'"));
  CHECK_THROWS_WITH(run_from_first("wider", "model.width=13"),
                    ContainsSubstring("do not describe its layer"));
}

TEST_CASE("a run that is stopped and resumed ends with the same bytes") {
  const test::ScratchFolder folder;
  const fs::path config = test::write_training_run(folder, test::tiny_paper_rrqnet);
  const std::vector<std::string> settings = {"optimiser.name=muon", "training.average_steps=4",
                                             "optimiser.decay_share=0.5"};
  const std::string unbroken = read_file(run_rrqnet(test::cpu_context(1), config, settings));
  fs::remove_all(folder.path() / "run");
  for (const int reports : {1, 2, 3, 9})
    CHECK_THROWS_AS(run_rrqnet(interrupted_context(reports), config, settings), Cancelled);
  CHECK(load_checkpoint(folder.path() / "run" / checkpoint_file).position.step == 4);
  CHECK(read_file(run_rrqnet(test::cpu_context(1), config, settings)) == unbroken);
}

TEST_CASE("an earlier run is neither overwritten nor continued as another") {
  const test::ScratchFolder folder;
  const Context context = test::cpu_context();
  const fs::path config = test::write_training_run(folder, test::tiny_paper_rrqnet);
  const fs::path model = run_rrqnet(context, config, {"training.epochs=1"});
  const std::string first = read_file(model);
  CHECK_THROWS_WITH(run_rrqnet(context, config, {}, RunStart::fresh),
                    ContainsSubstring("--resume"));
  CHECK_THROWS_WITH(run_rrqnet(context, config, {"model.width=7"}),
                    ContainsSubstring("model.width = 6"));
  CHECK_THROWS_WITH(
      run_rrqnet(context, config, {"data.train=" + (folder.path() / "valid.tsv").string()}),
      ContainsSubstring("data.train"));
  {
    const RunFolderLock other(model.parent_path(), RunStart::resume);
    CHECK_THROWS_WITH(run_rrqnet(context, config), ContainsSubstring("another process"));
  }
  CHECK(read_file(model) == first);
  run_rrqnet(context, config, {"training.epochs=2"});
  CHECK(training_losses(model.parent_path()).size() == 2);

  const fs::path checkpoint = model.parent_path() / checkpoint_file;
  write_file(checkpoint, read_file(checkpoint).substr(0, 3000));
  CHECK_THROWS_AS(run_rrqnet(context, config), InputError);
}

TEST_CASE("a loss that is not finite stops the run and keeps what was good") {
  const test::ScratchFolder folder;
  const Context context = test::cpu_context();
  const fs::path config = test::write_training_run(folder, test::tiny_compact_rrqnet);
  const fs::path model = run_rrqnet(context, config, {"training.epochs=1"});
  const std::string good = read_file(model);
  Checkpoint checkpoint = load_checkpoint(model.parent_path() / checkpoint_file);
  for (float& weight : checkpoint.arrays.at("parameters").values()) weight *= 1e20F;
  save_checkpoint(checkpoint, model.parent_path() / checkpoint_file);
  CHECK_THROWS_WITH(run_rrqnet(context, config), ContainsSubstring("not finite"));
  CHECK(read_file(model) == good);
}

TEST_CASE("a checkpoint of format version 1 opens, and its run goes on") {
  const test::ScratchFolder folder;
  const fs::path fixture = test::source_path("tests/train/fixtures/checkpoint_v1.h5");
  const Checkpoint checkpoint = load_checkpoint(fixture);
  CHECK(checkpoint.position.epoch == 1);
  CHECK(checkpoint.settings.at("model.width") == "2");

  const fs::path config = test::write_training_run(folder, test::tiny_paper_rrqnet);
  folder.write(std::string("run/") + checkpoint_file, read_file(fixture));
  const std::vector<double> losses =
      training_losses(run_rrqnet(test::cpu_context(), config, {"model.width=2"}).parent_path());
  REQUIRE(losses.size() == 3);
  CHECK(losses[2] < losses[0]);
}

}  // namespace contactnet
