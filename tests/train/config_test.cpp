#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <vector>

#include <contactnet/train/train_models.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string refusal(const std::filesystem::path& file,
                    const std::vector<std::string>& overrides = {}) {
  ProcessGroup alone;
  const auto train = file.filename().string().starts_with("rcmpm") ? train_rcmpm : train_rrqnet;
  try {
    train(test::cpu_context(), Config(file, overrides), RunStart::fresh, alone);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace

TEST_CASE("a faulty config is refused with its line and key") {
  const test::ScratchFolder folder;
  const auto check = [&](const std::string& text, const std::string& expected) {
    CHECK_THAT(refusal(folder.write("c.yaml", text)), ContainsSubstring(expected));
  };
  check("seed: 1\ntraining:\n  epoch: 3\n",
        "c.yaml:3: 'training.epoch' is not a setting; there are training.epochs,");
  check("trainig:\n  epochs: 3\n",
        "c.yaml:2: 'trainig.epochs' is not a setting; there are start_from, model,");
  check("training: 5\n", "'training' is not a setting");
  check("training: {epochs: many}\n", "c.yaml:1: 'training.epochs' must be a whole number");
  check("training: {epochs: 2.5}\n", "not '2.5'");
  check("training: {batch: 0}\n", "'training.batch' must be a whole number from 1");
  check("training: {balanced: perhaps}\n", "must be true or false");
  check("optimiser: {learning_rate: nan}\n", "'optimiser.learning_rate' must be a number");
  check("optimiser: {name: lion}\n", "must be one of adam, sgd, muon");
  check("model: {kernel: 4}\n", "'model.kernel' must be odd");
  check("model: {width: [1, 2]}\n", "not a list");
  check("seed: 1\nseed: 2\n", "c.yaml:2: 'seed' is given twice");
  check("seed:\n", "'seed' has no value");
  check("seed: 1\n", "'data.train' is missing");
  check("seed: [1\n", "c.yaml:2:");
  check("a: &a {b: *a}\n", "is not a setting");
  check("", "expected lines of the form KEY: VALUE");
  const std::filesystem::path file = folder.write("c.yaml", "seed: 1\n");
  CHECK_THAT(refusal(file, {"model.depth=3"}),
             ContainsSubstring("--set: 'model.depth' is not a setting"));
  CHECK_THAT(refusal(file, {"seed"}), ContainsSubstring("expected KEY=VALUE"));
}

TEST_CASE("overrides win, and paths follow whoever gave them") {
  const test::ScratchFolder folder;
  Config config(folder.write("c.yaml",
                             "\xEF\xBB\xBF"
                             "a: x\r\nb: y\r\nrate: 1e-3\r\nlist: [1]\r\n"),
                {"b=runs/a #1", "list=[2, 3]"});
  std::filesystem::path first;
  std::filesystem::path second;
  float rate = 0;
  std::vector<int> list;
  config.read("a", first);
  config.read("b", second);
  config.read("rate", rate, 0, 1);
  config.read("list", list, 0, 9);
  CHECK(first == folder.path() / "x");
  CHECK(second == "runs/a #1");
  CHECK(rate == 1e-3F);
  CHECK(list == std::vector{2, 3});
}

TEST_CASE("a path climbs from where a config really is, not from a link to its folder") {
  const test::ScratchFolder folder;
  std::filesystem::create_directories(folder.path() / "real/configs");
  std::filesystem::create_directory_symlink("real/configs", folder.path() / "link");
  folder.write("real/configs/c.yaml", "data: ../chains.tsv\n");
  folder.write("real/chains.tsv", "");
  std::filesystem::path data;
  Config(folder.path() / "link/c.yaml", {}).read("data", data);
  CHECK(std::filesystem::exists(data));
}

TEST_CASE("the project's own configs have no faulty key") {
  const test::ScratchFolder folder;
  for (const auto& file : std::filesystem::directory_iterator(test::source_path("train/configs"))) {
    CHECK_THAT(refusal(file, {"data.train=absent.tsv", "output=" + folder.path().string()}),
               ContainsSubstring("absent.tsv"));
  }
}

}  // namespace contactnet
