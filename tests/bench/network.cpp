// Times one piece of work and prints JSON. networks.py runs it beside the PyTorch peer.

#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/features/minimise.hpp>
#include <contactnet/layers/network.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/inference/manifest_jobs.hpp>
#include <contactnet/models/networks/rcmpm.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include <contactnet/train/optimiser.hpp>
#include "apps/common/program.hpp"
#include "tests/bench/timing.hpp"
#include "tests/support/random_inputs.hpp"

namespace contactnet {
namespace {

using nlohmann::json;

struct Options {
  app::CommonOptions common;
  std::string work;
  test::InputSize size{.length = 64};
  std::filesystem::path file;
  double seconds = 2;
  bool avx2 = false;
};

/// After a run that warms up.
json measure(const Context& context, const Options& options, const std::function<void()>& work) {
  bench::seconds_for(context, work);
  const double seconds = bench::median_seconds(context, options.seconds, work);
  return {{"seconds", seconds}, {"device_bytes", context.memory().peak()}};
}

Graph initialised(Graph graph) {
  graph.initialise(1);
  return graph;
}

NamedTensors device_inputs(const Context& context, const Graph& graph, const Options& options) {
  Random random{1};
  NamedTensors inputs = test::random_inputs(graph, options.size, random);
  for (auto& [name, input] : inputs) input = context.memory().to_device(input);
  return inputs;
}

/// Maps go through one at a time after the shared part, as the Scorer sends them.
json infer(const Options& options, const Graph& graph, const std::string& output) {
  const Context context(options.common.context());
  const Plan plan(context, graph, {output}, context.compute_type(Mode::inference));
  NamedTensors inputs = device_inputs(context, graph, options);
  const Tensor candidates = inputs["candidate"];
  inputs.erase("candidate");
  json result = measure(context, options, [&] {
    const Plan::Shared shared = plan.share(inputs);
    for (int64_t map = 0; map < options.size.maps; ++map) {
      const NamedTensors own{{"candidate", candidates ? candidates.slice(map, 1) : Tensor()}};
      if (std::isnan(plan.run(own, shared).at(output).values()[0])) throw Error("it overflowed");
    }
  });
  result["parameters"] = graph.parameter_count();
  return result;
}

json train(const Options& options, const Graph& graph, Loss loss, OptimiserKind kind) {
  const Context context(options.common.context());
  Memory& memory = context.memory();
  Network network(context, graph, context.compute_type(Mode::training));
  Optimiser optimiser(context, network, {.kind = kind});
  const NamedTensors inputs = device_inputs(context, graph, options);
  const auto [length, targets, maps] = options.size;
  Shape shape{targets * maps, length, length};
  const Tensor weights = memory.to_device(Tensor::filled(shape, 1.0F / element_count(shape)));
  shape.push_back(graph.nodes()[graph.output("logits")].type.channels);
  const Tensor labels = memory.to_device(Tensor::filled(shape, 0.5F));
  const Tensor total = memory.zeros({1});
  const std::vector<std::string> outputs{"logits"};
  int64_t step = 0;
  json result = measure(context, options, [&] {
    const Tensor logits = network.forward(inputs, outputs, Mode::training).at("logits");
    network.backward(
        {{"logits", context.network().add_loss(loss, logits, labels, weights, total)}});
    if (!optimiser.update(++step)) throw Error("a gradient is not finite");
  });
  result["parameters"] = graph.parameter_count();
  return result;
}

json precision(const Options& options) {
  const Context context(options.common.context());
  const Alignment alignment = read_alignment(options.file);
  Tensor matrix;
  json result = measure(context, options, [&] {
    matrix = {};
    matrix = AlignmentFeatures(context, alignment).precision();
  });
  const Tensor first_pair =
      matrix.reshaped({matrix.dim(1) * matrix.dim(2), matrix.dim(3)}).slice(1, 1);
  result["check"] = context.network().sum_of_squares(first_pair);
  return result;
}

/// Also gives the objective's value where it stops, for the peer to reach.
json plmdca(const Options& options) {
  const Context context(options.common.context());
  Memory& memory = context.memory();
  const Alignment alignment = read_alignment(options.file);
  json result = measure(context, options, [&] {
    AlignmentFeatures(context, alignment).couplings(CouplingMethod::plmdca);
  });
  const Tensor states = Tensor::zeros({alignment.depth(), alignment.length()}, DType::uint8);
  std::ranges::copy(alignment.states, states.data<uint8_t>());
  const Tensor weights =
      Tensor::from({alignment.depth()}, AlignmentFeatures(context, alignment).weights());
  const auto objective =
      context.alignment().potts_objective({memory.to_device(states), memory.to_device(weights)});
  result["objective"] =
      objective->evaluate(minimise(context, *objective), memory.empty({objective->size()}));
  return result;
}

/// Once, with no warming up.
json pipeline(const Options& options) {
  const Scorer scorer(Model{.network = initialised(build_rrqnet())}, options.common.context());
  const ManifestOptions batch{options.file, options.file.parent_path() / "scores"};
  const double seconds = bench::seconds_for(scorer.context(), [&] {
    const ManifestSummary summary = score_manifest(scorer, batch);
    if (summary.failed + summary.skipped > 0) throw Error("not every target was scored");
  });
  return {{"seconds", seconds}, {"device_bytes", scorer.context().memory().peak()}};
}

json save_rrqnet(const Options& options) {
  const Model model{.network = initialised(build_rrqnet())};
  save_model(model, options.file);
  return {{"parameters", model.network.parameter_count()}};
}

const std::map<std::string, json (*)(const Options&)> works = {
    {"score", [](const Options& o) { return infer(o, initialised(build_rrqnet()), "confidence"); }},
    {"refine", [](const Options& o) { return infer(o, initialised(build_rcmpm()), "contacts"); }},
    {"train-rrqnet",
     [](const Options& o) {
       return train(o, initialised(build_rrqnet()), Loss::binary_cross_entropy,
                    OptimiserKind::adam);
     }},
    {"train-rcmpm",
     [](const Options& o) {
       return train(o, initialised(build_rcmpm()), Loss::cross_entropy, OptimiserKind::sgd);
     }},
    {"precision", precision},
    {"plmdca", plmdca},
    {"pipeline", pipeline},
    {"save-rrqnet", save_rrqnet},
};

}  // namespace
}  // namespace contactnet

int main(int argc, char** argv) {
  using namespace contactnet;
  Options options;
  return app::run_program("bench_network", argc, argv, [&](CLI::App& program) {
    program.add_option("work", options.work)->required()->check(CLI::IsMember(works));
    program.add_option("--length", options.size.length)->check(CLI::PositiveNumber);
    program.add_option("--targets", options.size.targets, "In a training batch");
    program.add_option("--maps", options.size.maps, "For each target");
    program.add_option("--file", options.file, "The alignment, manifest or model");
    program.add_option("--seconds", options.seconds, "How long to go on repeating");
    program.add_flag("--avx2", options.avx2, "Use nothing wider than AVX2");
    options.common.add_to(program);
    program.callback([&] {
      // Highway numbers its targets from the best.
      if (options.avx2) hwy::DisableTargets(HWY_AVX2 - 1);
      fmt::print("{}\n", works.at(options.work)(options).dump());
    });
  });
}
