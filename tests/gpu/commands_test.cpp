// Whole commands on the double, through `auto`, and each way in which `auto` leaves the GPU.

#include <dlfcn.h>
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

#include <contactnet/core/files.hpp>
#include <contactnet/data/alignment.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/train/checkpoint.hpp>
#include "tests/support/corpus.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

constexpr const char* score = "infer score --msa part.aln --contacts part.rr --json";
constexpr const char* tiny_rcmpm =
    "{sequence: {blocks: 1, width: 12}, pairs: {blocks: 1, width: 12}}";

class Commands {
 protected:
  /// The first 48 columns of the example, and a map.
  Commands() {
    const Alignment example = read_alignment(source_path("data/example/ras.a2m"));
    std::string rows;
    for (int64_t row = 0; row < 300; ++row) {
      for (const uint8_t state : example.row(row).first(48)) rows += state_letters[state];
      rows += '\n';
    }
    folder.write("part.aln", rows);
    std::string pairs;
    for (int i = 1; i < 20; ++i) pairs += fmt::format("{} {} 0 8 {}\n", i, 47 - i, 1.0 / i);
    folder.write("part.rr", pairs);
  }

  Outcome attempt(const std::string& options, const std::string& command,
                  const std::string& start_seconds = "0") const {
    return run_command(
        folder.path(),
        fmt::format("CONTACTNET_GPU_START_SECONDS={} '{}' --ledger ledger.json {} {}",
                    start_seconds, source_path("tests/gpu/emulate").string(), options, command));
  }

  Outcome run(const std::string& options, const std::string& command,
              const std::string& start_seconds = "0") const {
    Outcome outcome = attempt(options, command, start_seconds);
    CAPTURE(command, outcome.err);
    REQUIRE(outcome.exit_code == 0);
    return outcome;
  }

  json ledger() const { return json::parse(read_file(folder.path() / "ledger.json")); }

  double share_on_tensor_cores() const {
    const json flops = ledger()["flops"];
    const double others = flops["float32"].get<double>() + flops["float64"].get<double>();
    return 1 / (1 + others / flops["tensor_cores"].get<double>());
  }

  /// Between two runs' weights.
  double difference(const std::string& first, const std::string& second) const {
    const auto weights = [&](const std::string& run) {
      return load_checkpoint(folder.path() / run / "checkpoint.h5").arrays.at("parameters");
    };
    return worst_error(cpu_context(), weights(first), weights(second));
  }

  ScratchFolder folder;
};

std::string device_of(const Outcome& outcome) {
  return json::parse(outcome.out)["device"];
}

}  // namespace

TEST_CASE_METHOD(Commands, "score runs on tensor cores, and gives the CPU's figures", "[.double]") {
  const json expected = json::parse(run("", fmt::format("{} --device cpu", score)).out);
  CHECK(ledger()["launches"] == 0);
  const json found = json::parse(run("", score).out);
  CHECK(found["device"] == "cuda:0");
  CHECK(share_on_tensor_cores() > 0.8);
  const json& pairs = expected["maps"][0]["contacts"];
  REQUIRE(pairs.size() == 19);
  for (size_t k = 0; k < pairs.size(); ++k) {
    const double confidence = found["maps"][0]["contacts"][k][2];
    CHECK(std::abs(confidence - pairs[k][2].get<double>()) < 0.01);
  }
}

TEST_CASE_METHOD(Commands, "refine runs on tensor cores, and gives the CPU's map", "[.double]") {
  const std::string refine = "infer refine --msa part.aln --contacts part.rr --json -o ";
  run("", refine + "cpu.npy --device cpu");
  CHECK(device_of(run("", refine + "gpu.npy")) == "cuda:0");
  CHECK(share_on_tensor_cores() > 0.8);
  CHECK(worst_error(cpu_context(), read_npy(folder.path() / "gpu.npy"),
                    read_npy(folder.path() / "cpu.npy")) < 0.01);
}

TEST_CASE_METHOD(Commands, "later maps are scored by a graph, if the card makes one", "[.double]") {
  std::string command = "infer score --json --msa part.aln --contacts";
  for (int map = 0; map < 4; ++map) {
    const std::string name = fmt::format("{}.rr", map);
    folder.write(name, fmt::format("3 40 0 8 1\n5 {} 0 8 0.5\n", 30 + map));
    command += " " + name;
  }
  const json replayed = json::parse(run("", command).out);
  CHECK(ledger()["graph_nodes"] > 0);
  const json direct = json::parse(run("--fault graphs", command).out);
  CHECK(ledger()["graph_nodes"] == 0);
  CHECK(direct["device"] == "cuda:0");
  CHECK(replayed["maps"] == direct["maps"]);
}

TEST_CASE_METHOD(Commands, "auto leaves a faulty GPU and says why; cuda is refused", "[.double]") {
  const auto [fault, cause] =
      GENERATE(table<std::string, std::string>({{"driver", "driver does not start"},
                                                {"old-card", "needs sm_80"},
                                                {"busy", "out of memory"},
                                                {"no-code", "no kernel image"},
                                                {"cudnn", "libcudnn_engines_precompiled"},
                                                {"convolution", "cuDNN's convolution gives"},
                                                {"product", "cuBLAS's product gives"},
                                                {"factorisation", "cuSOLVER's factorisation gives"},
                                                {"later", "launch failure"}}));
  const Outcome outcome = run("--fault " + fault, score);
  CHECK(device_of(outcome) == "cpu");
  CHECK_THAT(outcome.err, ContainsSubstring("using the CPU") && ContainsSubstring(cause));
  const Outcome named = attempt("--fault " + fault, fmt::format("{} --device cuda", score));
  CHECK(named.exit_code == (fault == "later" ? 1 : 2));
  CHECK_THAT(named.err, ContainsSubstring(cause));
}

TEST_CASE_METHOD(Commands, "a job that does not fit the card goes to the CPU", "[.double]") {
  const std::string command =
      GENERATE(as<std::string>(), score, "infer refine --msa part.aln -o out.rr --json",
               "contactnet couplings --msa part.aln -o out.rr --json",
               "contactnet features --msa part.aln --kind precision -o out.npy --json");
  const Outcome outcome = run("--memory 2", command);
  CHECK(device_of(outcome) == "cpu");
  CHECK_THAT(outcome.err, ContainsSubstring("using the CPU") && ContainsSubstring("GPU memory"));
  CHECK(attempt("--memory 2", command + " --device cuda").exit_code == 2);
}

TEST_CASE_METHOD(Commands, "a small job does not start the GPU", "[.double]") {
  const Outcome outcome = run("env -u CONTACTNET_GPU_START_SECONDS", score);
  CHECK(device_of(outcome) == "cpu");
  CHECK_THAT(outcome.err, ContainsSubstring("too small"));
  CHECK(ledger()["launches"] == 0);
}

TEST_CASE_METHOD(Commands, "both trainers take the CPU's steps", "[.double]") {
  const auto [program, model] = GENERATE(table<std::string, std::string>(
      {{"train_rrqnet", tiny_compact_rrqnet}, {"train_rcmpm", tiny_rcmpm}}));
  write_training_run(folder, model);
  const std::string train = program + " config.yaml --set training.epochs=1 ";
  const std::string exact = train + "optimiser.name=sgd training.mixed_precision=false ";
  run("", exact + "output=cpu --device cpu");
  run("", exact + "output=gpu");
  CHECK(ledger()["calls"]["convolution"] > 0);
  CHECK(difference("gpu", "cpu") < 1e-3);

  run("", train + "optimiser.name=muon data.cache=own_cache output=mixed");
  CHECK(ledger()["kernels"].contains("part_product_kernel"));
}

TEST_CASE_METHOD(Commands, "training that does not fit the card goes on on the CPU", "[.double]") {
  write_training_run(folder, tiny_compact_rrqnet);
  const std::string train = "train_rrqnet config.yaml --set training.epochs=1 ";
  run("", train + "output=cpu --device cpu");
  CHECK_THAT(run("--memory 1", train + "output=auto").err,
             ContainsSubstring("training on the CPU") && ContainsSubstring("memory"));
  CHECK(difference("auto", "cpu") == 0);
}

TEST_CASE_METHOD(Commands, "ranks train alike on one card and on two", "[.double]") {
  if (std::string_view(CONTACTNET_MPIEXEC).empty()) SKIP("built without MPI");
  write_training_run(folder, tiny_compact_rrqnet);
  const std::string train =
      "train_rrqnet config.yaml --threads 1 --set training.epochs=1 optimiser.name=sgd "
      "training.mixed_precision=false output=";
  const std::string ranks =
      "env HYDRA_IFACE=lo UCX_TLS=self,sm " CONTACTNET_MPIEXEC " -host localhost -n 2 ";
  run("", train + "alone --device cpu");
  run("--cards 1", ranks + train + "shared");
  CHECK(ledger()["calls"]["convolution"] > 0);
  CHECK(!ledger()["calls"].contains("sum over ranks"));
  CHECK(difference("shared", "alone") < 1e-3);
  if (dlopen("libnccl.so.2", RTLD_LAZY) == nullptr) SKIP("built without NCCL");
  run("--cards 2", ranks + train + "apart");
  CHECK(ledger()["calls"].contains("sum over ranks"));
  CHECK(difference("apart", "alone") < 1e-3);
}

}  // namespace contactnet::test
