// Times one piece of work and prints JSON. networks.py runs it beside the PyTorch peer.

#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <contactnet/core/archive.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/features/minimise.hpp>
#include <contactnet/data/manifest.hpp>
#include <contactnet/layers/network.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/inference/manifest_jobs.hpp>
#include <contactnet/models/io/stored_graph.hpp>
#include <contactnet/models/networks/rcmpm.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include <contactnet/train/optimiser.hpp>
#include "apps/common/program.hpp"
#include "tests/bench/timing.hpp"
#include "tests/support/random_inputs.hpp"

namespace contactnet {
namespace {

using nlohmann::json;
using Names = std::vector<std::string>;

struct Options {
  app::CommonOptions common;
  std::string work;
  test::InputSize size{.length = 64};
  std::filesystem::path file;
  std::string language_model;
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

/// Writes the graph and its inputs for the peer, if a file is named.
NamedTensors device_inputs(const Context& context, const Graph& graph, const Names& outputs,
                           const Options& options) {
  Random random{1};
  NamedTensors inputs = test::random_inputs(graph, options.size, random);
  if (graph.has_input("everywhere"))
    std::ranges::fill(inputs.at("everywhere").values(), 1.0F / options.size.length);
  if (!options.file.empty()) {
    ArchiveContents contents{{{"wanted", json(outputs).dump()}}, inputs};
    store_graph(graph, "graph", contents);
    write_archive(options.file, {"contactnet benchmark"}, contents);
  }
  for (auto& [name, input] : inputs) input = context.memory().to_device(input);
  return inputs;
}

/// Maps go through one at a time after the shared part, as the Scorer sends them.
json infer(const Options& options, const Graph& graph, const Names& outputs) {
  const Context context(options.common.context());
  const Plan plan(context, graph, outputs, context.compute_type(Mode::inference));
  NamedTensors inputs = device_inputs(context, graph, outputs, options);
  const Tensor candidates = inputs["candidate"];
  inputs.erase("candidate");
  Tensor last;
  json result = measure(context, options, [&] {
    const Plan::Shared shared = plan.share(inputs);
    for (int64_t map = 0; map < options.size.maps; ++map) {
      const NamedTensors own{{"candidate", candidates ? candidates.slice(map, 1) : Tensor()}};
      last = plan.run(own, shared).at(outputs[0]);
      if (std::isnan(last.values()[0])) throw Error("it overflowed");
    }
  });
  if (!options.file.empty())
    result["check"] = std::reduce(last.data(), last.data() + last.size(), 0.0) / last.size();
  result["parameters"] = graph.parameter_count();
  return result;
}

json train(const Options& options, const Graph& graph, Loss loss, OptimiserKind kind) {
  const Context context(options.common.context());
  Memory& memory = context.memory();
  Network network(context, graph, context.compute_type(Mode::training));
  Optimiser optimiser(context, network, {.kind = kind});
  Names outputs{"logits"};
  if (graph.outputs().contains("distance_logits")) outputs.emplace_back("distance_logits");
  const NamedTensors inputs = device_inputs(context, graph, outputs, options);
  const auto [length, targets, maps] = options.size;
  const Shape shape{targets * maps, length, length};
  const Tensor weights = memory.to_device(Tensor::filled(shape, 1.0F / element_count(shape)));
  NamedTensors labels;
  for (const std::string& name : outputs) {
    const int64_t classes = graph.nodes()[graph.output(name)].type.channels;
    labels[name] = memory.to_device(
        Tensor::filled({shape[0], length, length, classes}, 1.0F / std::max<int64_t>(classes, 2)));
  }
  const Tensor total = memory.zeros({1});
  int64_t step = 0;
  json result = measure(context, options, [&] {
    NamedTensors gradients;
    for (const auto& [name, logits] : network.forward(inputs, outputs, Mode::training))
      gradients[name] = context.network().add_loss(loss, logits, labels.at(name), weights, total);
    network.backward(gradients);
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

/// The mean time to refine one of a manifest's targets, already read and refined once before.
json warm_targets(const Options& options) {
  const Refiner refiner(options.common.context());
  const std::vector<ManifestRow> rows = read_manifest(options.file);
  double seconds = 0;
  for (const ManifestRow& row : rows) {
    const Target target = read_target({.msa = row.msa, .sequence = row.sequence},
                                      {.language_model = options.language_model});
    seconds += measure(refiner.context(), options, [&] { refiner.refine(target); })
                   .at("seconds")
                   .get<double>();
  }
  return {{"seconds", seconds / rows.size()}};
}

/// In float32, which the peer reads.
Graph shipped(ModelKind kind) {
  const Context context({.device = "cpu"});
  Graph graph = shipped_model(kind).network;
  for (NodeId id = 0; id < std::ssize(graph.nodes()); ++id) {
    std::vector<Tensor> weights = graph.nodes()[id].weights;
    for (Tensor& weight : weights) weight = context.network().convert(weight, DType::float32);
    graph.set_weights(id, std::move(weights));
  }
  return graph;
}

json save_rrqnet(const Options& options) {
  const Model model{.network = initialised(build_rrqnet())};
  save_model(model, options.file);
  return {{"parameters", model.network.parameter_count()}};
}

const std::map<std::string, json (*)(const Options&)> works = {
    {"score",
     [](const Options& o) { return infer(o, initialised(build_rrqnet()), {"confidence"}); }},
    {"refine", [](const Options& o) { return infer(o, initialised(build_rcmpm()), {"contacts"}); }},
    {"train-rrqnet",
     [](const Options& o) {
       return train(o, initialised(build_rrqnet()), Loss::binary_cross_entropy,
                    OptimiserKind::adam);
     }},
    {"train-rcmpm",
     [](const Options& o) {
       return train(o, initialised(build_rcmpm()), Loss::cross_entropy, OptimiserKind::sgd);
     }},
    {"shipped-score",
     [](const Options& o) { return infer(o, shipped(ModelKind::rrqnet), {"confidence"}); }},
    {"shipped-refine",
     [](const Options& o) { return infer(o, shipped(ModelKind::rcmpm), {"contacts"}); }},
    {"shipped-train-rrqnet",
     [](const Options& o) {
       return train(o, shipped(ModelKind::rrqnet), Loss::binary_cross_entropy, OptimiserKind::adam);
     }},
    {"shipped-train-rcmpm",
     [](const Options& o) {
       return train(o, shipped(ModelKind::rcmpm), Loss::cross_entropy, OptimiserKind::adam);
     }},
    {"warm-targets", warm_targets},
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
    program.add_option("--file", options.file, "The alignment or manifest, or a graph to write");
    program.add_option("--language-model", options.language_model);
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
