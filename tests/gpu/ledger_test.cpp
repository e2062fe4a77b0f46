// What the back end asks of a card, counted on the double.

#include <dlfcn.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <functional>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/model.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include <contactnet/train/optimiser.hpp>
#include <contactnet/train/trainer.hpp>
#include "tests/gpu/double/ledger.hpp"
#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/random_inputs.hpp"

namespace contactnet::test {
namespace {

using gpu_double::Ledger;

Ledger cost_of(const std::function<void()>& work) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "gpu_double_ledger");
  REQUIRE(function != nullptr);
  const Ledger& now = *reinterpret_cast<decltype(gpu_double_ledger)*>(function)();
  const Ledger before = now;
  work();
  return {.launches = now.launches - before.launches,
          .graph_nodes = now.graph_nodes - before.graph_nodes,
          .host_waits = now.host_waits - before.host_waits,
          .allocations = now.allocations - before.allocations,
          .tensor_core_flops = now.tensor_core_flops - before.tensor_core_flops,
          .float32_flops = now.float32_flops - before.float32_flops,
          .float64_flops = now.float64_flops - before.float64_flops};
}

/// Of the size that 0.2.0 shipped, when a run took 225 launches and an update 2,358.
Graph compact_rrqnet() {
  Graph graph = build_rrqnet({.design = RrqnetDesign::compact,
                              .width = 32,
                              .evolutionary_blocks = 12,
                              .reconciliation_blocks = 6,
                              .kernel = 3,
                              .dilations = {1, 2, 4},
                              .triangle_every = 2});
  graph.initialise(1);
  return graph;
}

}  // namespace

TEST_CASE("a plan takes few launches, allocates nothing and waits only for its result",
          "[.double]") {
  const Context gpu = gpu_context();
  const Graph graph = compact_rrqnet();
  const Plan plan(gpu, graph, {"confidence"}, DType::float16);
  Random random{1};
  const NamedTensors inputs = random_inputs(graph, {.length = 21}, random);
  plan.run(inputs);
  const Ledger cost = cost_of([&] { plan.run(inputs); });
  CHECK(cost.launches + cost.graph_nodes <= 225 / 2);
  CHECK(cost.allocations == 0);
  CHECK(cost.host_waits == 1);
  CHECK(cost.float32_flops == 0);
}

TEST_CASE("a plan that repeats a shape is replayed as a graph, on its new inputs", "[.double]") {
  const Context gpu = gpu_context();
  const Graph graph = shipped_model(GENERATE(ModelKind::rcmpm, ModelKind::rrqnet)).network;
  const auto make_plan = [&] { return Plan(gpu, graph, {"contacts"}, DType::float16); };
  const Plan plan = make_plan();
  Random random{4};
  NamedTensors inputs;
  Tensor found;
  Ledger cost;
  for (const int64_t length : {7, 9, 9, 9, 9, 9, 9, 9}) {
    inputs = random_inputs(graph, {.length = length}, random);
    cost = cost_of([&] { found = plan.run(inputs).at("contacts"); });
  }
  // Each input is converted first, and a plan has up to two stages.
  CHECK(cost.launches <= std::ssize(inputs) + 5);
  CHECK(cost.allocations == 0);
  CHECK(cost.host_waits == 1);

  const Plan fresh = make_plan();
  Tensor expected;
  const Ledger direct = cost_of([&] { expected = fresh.run(inputs).at("contacts"); });
  CHECK(direct.graph_nodes == 0);
  CHECK(cost.tensor_core_flops == direct.tensor_core_flops);
  CHECK(std::ranges::equal(found.values(), expected.values()));
}

TEST_CASE("a plan that needs cuDNN goes on without a graph", "[.double]") {
  const Context gpu = gpu_context();
  Graph graph = build_rrqnet({.evolutionary_blocks = 1, .reconciliation_blocks = 1});
  graph.initialise(1);
  const Plan plan(gpu, graph, {"confidence"}, DType::float16);
  Random random{5};
  const NamedTensors inputs = random_inputs(graph, {.length = 6}, random);
  const Tensor expected = plan.run(inputs).at("confidence");
  const Ledger cost = cost_of([&] {
    for (int run = 0; run < 6; ++run)
      CHECK(std::ranges::equal(plan.run(inputs).at("confidence").values(), expected.values()));
  });
  CHECK(cost.graph_nodes == 0);
}

TEST_CASE("a training step waits twice, and Muon's launches are few", "[.double]") {
  const Context gpu = gpu_context();
  const Graph graph = compact_rrqnet();
  Network network(gpu, graph, DType::bfloat16);
  Optimiser optimiser(gpu, network,
                      {.kind = OptimiserKind::muon, .weight_decay = 0.1F, .clip = 0.1F});
  Random random{2};
  const Tensor ones = Tensor::filled({1, 9, 9, 1}, 1);
  const Batch batch{random_inputs(graph, {.length = 9}, random),
                    {{"logits", Loss::binary_cross_entropy, ones, ones}}};
  Ledger gradients;
  Ledger update;
  for (int step = 1; step <= 2; ++step) {
    gradients = cost_of([&] { add_gradients(gpu, network, batch); });
    update = cost_of([&] { REQUIRE(optimiser.update(step)); });
  }
  CHECK(gradients.host_waits + update.host_waits <= 2);
  CHECK(update.launches <= 30);
}

TEST_CASE("the features of an alignment are computed on tensor cores", "[.double]") {
  const Context gpu = gpu_context();
  Random random{3};
  const Alignment alignment = random_family(45, 600, random);
  AlignmentFeatures features(gpu, alignment);
  for (const Ledger& cost :
       {cost_of([&] { features.precision(); }), cost_of([&] { features.covariation(); }),
        cost_of([&] { features.couplings(CouplingMethod::plmdca); })}) {
    CHECK(cost.tensor_core_flops > 9 * cost.float32_flops);
    CHECK(cost.float64_flops == 0);
  }
}

}  // namespace contactnet::test
