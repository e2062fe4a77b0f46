#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <utility>
#include <vector>

#include <contactnet/layers/network.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/layers/registry.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/random_inputs.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;
using test::random_tensor;
using test::worst_error;

void check_against_layers(const Context& context, const Graph& graph, const NamedTensors& inputs,
                          const std::vector<std::string>& outputs) {
  const NamedTensors plain = Network(context, graph).forward(inputs, outputs, Mode::inference);
  const NamedTensors fused = Plan(context, graph, outputs).run(inputs);
  for (const std::string& name : outputs)
    CHECK(worst_error(context, fused.at(name), plain.at(name)) < 1e-4);
}

/// Foldable layers in any order, with shared results and an output in the middle.
Graph random_graph(Random& random) {
  constexpr int64_t width = 3;
  const std::vector<Activation> activations = {Activation::identity, Activation::identity,
                                               Activation::identity, Activation::elu};
  Graph graph;
  NodeId last = graph.add_input("x", width);
  for (int index = 0; index < 10; ++index) {
    const std::string name = std::to_string(index);
    const auto earlier = static_cast<NodeId>(random.integer(0, last));
    std::vector<NodeId> inputs = {last};
    if (random.chance(0.15F)) inputs.push_back(earlier);
    const int64_t kind = random.integer(0, 7);
    if (kind < 4) {
      const std::vector<int> extents = kind < 2 ? std::vector{1} : std::vector{1, 3, 5, 5};
      last = graph.add(name,
                       Convolution({width, random.pick(extents), random.pick(extents),
                                    random.pick<int>({1, 2}), random.pick(activations)}),
                       inputs);
    } else if (kind < 6) {
      last = graph.add(name, Norm({.activation = random.pick(activations)}), inputs);
    } else {
      last = kind == 6 ? graph.add(name, Add(), {earlier, last})
                       : graph.add(name, Activate(Activation::sigmoid), {last});
    }
  }
  graph.mark_output("last", last);
  graph.mark_output("middle", static_cast<NodeId>(random.integer(1, last)));
  test::randomise_weights(graph, random);
  return graph;
}

Graph small_rrqnet(Random& random) {
  Graph graph = build_rrqnet({.width = 8, .evolutionary_blocks = 3, .reconciliation_blocks = 2});
  test::randomise_weights(graph, random);
  return graph;
}

}  // namespace

TEST_CASE("the fused rrQNet agrees with its plain layers, borders included", "[device]") {
  const Context context = test::each_device();
  Random random{11};
  const Graph graph = small_rrqnet(random);
  for (const int64_t length : {1, 2, 3, 4, 5, 13}) {
    check_against_layers(
        context, graph,
        {{"precision", random_tensor({1, length, length, precision_channels}, random)},
         {"candidate", random_tensor({1, length, length, 1}, random)}},
        {"confidence"});
  }
  // Two passes a block; three gates; the join; and the 1x1 whose result is also a shortcut.
  CHECK(Plan(context, graph, {"confidence"}).step_count() == 2 * 5 + 3 + 1 + 1);
}

TEST_CASE("fusion keeps the result of any wiring", "[device]") {
  const Context context = test::each_device();
  for (int seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const Graph graph = random_graph(random);
    const Tensor x = random_tensor({2, random.integer(1, 9), random.integer(1, 9), 3}, random);
    check_against_layers(context, graph, {{"x", x}}, {"last", "middle"});
  }
}

TEST_CASE("maps share the evolutionary module, and only its result is kept", "[device]") {
  const Context context = test::each_device();
  Random random{12};
  const Plan plan(context, small_rrqnet(random), {"confidence"});
  const Tensor precision = random_tensor({1, 9, 9, precision_channels}, random);
  const Plan::Shared shared = plan.share({{"precision", precision}});
  int64_t kept = 0;
  for (const Tensor& value : shared.values) kept += value.size();
  CHECK(kept == 9 * 9);
  for (int map = 0; map < 2; ++map) {
    const Tensor candidate = random_tensor({1, 9, 9, 1}, random);
    CHECK(worst_error(
              context, plan.run({{"candidate", candidate}}, shared).at("confidence"),
              plan.run({{"precision", precision}, {"candidate", candidate}}).at("confidence")) <
          1e-6);
  }
}

TEST_CASE("a run takes the memory that it foretold, all before its first step") {
  std::vector<int64_t> peaks;
  ContextOptions options{.device = "cpu", .threads = 2};
  const Memory* memory = nullptr;
  options.observer.on_progress = [&](const Progress&) {
    peaks.push_back(memory->peak());
    return true;
  };
  const Context context(options);
  memory = &context.memory();
  Random random{14};
  Graph graph = build_rrqnet({.design = RrqnetDesign::compact,
                              .width = 16,
                              .evolutionary_blocks = 2,
                              .reconciliation_blocks = 2,
                              .triangle_every = 2});
  test::randomise_weights(graph, random);
  const Plan plan(context, graph, {"confidence", "contacts"});
  const NamedTensors inputs = test::random_inputs(graph, {.length = 24, .targets = 2}, random);
  context.memory().trim();
  const int64_t weights = memory->peak();
  plan.run(inputs);
  CHECK(peaks.front() == memory->peak());
  CHECK(memory->peak() - weights == plan.peak_bytes(24, 2));
}

TEST_CASE("a large input that is moved in is freed before the rest of the run takes memory") {
  const Context context = test::cpu_context();
  Memory& memory = context.memory();
  Graph graph;
  NodeId x = graph.add_input("x", 441);
  for (const int64_t width : {4, 200, 200, 1}) {
    x = graph.add(std::to_string(x),
                  Convolution({.outputs = width, .activation = Activation::relu}), {x});
  }
  graph.mark_output("y", x);
  graph.initialise(1);
  const Plan plan(context, graph, {"y"});
  Random random{15};
  const Tensor input = random_tensor({1, 64, 64, 441}, random);
  const Tensor expected = plan.run({{"x", input}}).at("y");
  memory.trim();
  const int64_t before = memory.peak();
  NamedTensors inputs;
  inputs["x"] = memory.clone(input);
  const Tensor actual = plan.run(std::move(inputs)).at("y");
  CHECK(worst_error(context, actual, expected) == 0);
  CHECK(memory.peak() - before < input.bytes() * 11 / 10);
}

TEST_CASE("a plan in 16 bits gives probabilities in float32", "[device]") {
  const Context context = test::gpu_context();
  Graph graph;
  const NodeId x = graph.add_input("x", 2);
  const NodeId gate =
      graph.add("gate", Convolution({.outputs = 1, .activation = Activation::sigmoid}), {x});
  graph.set_weights(gate, {Tensor::filled({1, 1, 2, 1}, 1), Tensor::zeros({1})});
  graph.mark_output("sigmoid", graph.add("symmetric", Symmetrise(), {gate}));
  graph.mark_output("softmax", graph.add("sum", Add(), {x, graph.add("shares", Softmax(), {x})}));
  const NamedTensors inputs = {{"x", Tensor::from({1, 1, 1, 2}, std::vector<float>{8, 1})}};
  const NamedTensors exact = Plan(context, graph, {"sigmoid", "softmax"}).run(inputs);
  for (const auto& [name, output] :
       Plan(context, graph, {"sigmoid", "softmax"}, DType::float16).run(inputs)) {
    CHECK(worst_error(context, output, exact.at(name)) < 1e-6);
  }
}

TEST_CASE("wrong inputs and wiring are refused by name") {
  const Context context = test::cpu_context();
  Random random{13};
  Graph graph = small_rrqnet(random);
  const Plan plan(context, graph, {"confidence"});
  const Tensor precision = Tensor::zeros({1, 4, 4, precision_channels});
  CHECK_THROWS_WITH(plan.run({{"precision", precision}}), ContainsSubstring("'candidate'"));
  CHECK_THROWS_AS(plan.run({{"precision", precision}, {"candidate", Tensor::zeros({1, 5, 5, 1})}}),
                  InputError);
  CHECK_THROWS_WITH(graph.add("sum", Add(), {0, 1}), ContainsSubstring("'sum'"));
  CHECK_THROWS_WITH(graph.add("joined", Softmax(), {0}), ContainsSubstring("taken"));
  CHECK_THROWS_AS(Convolution({.outputs = 1, .width = 4}), InputError);
  CHECK_THROWS_AS(LayerRegistry().make("pooling", {}), InputError);
}

}  // namespace contactnet
