// Whole networks on the GPU, in each type, against the CPU.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <string>
#include <vector>

#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/network.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/inference/scorer.hpp>
#include <contactnet/models/networks/rcmpm.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include <contactnet/train/optimiser.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/random_inputs.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

const std::vector<std::string> logits = {"logits"};

enum class Design { paper, compact, rcmpm };

Graph small_network(Design design, int64_t width) {
  const NormScope scope = width % 8 == 0 ? NormScope::batch : NormScope::instance;
  if (design == Design::rcmpm) {
    return build_rcmpm(
        {.sequence = {.blocks = 1, .width = width, .kernel = 5, .norm = scope},
         .pairs = {.blocks = 2, .width = width, .dilations = {1, 2}, .norm = scope}});
  }
  return build_rrqnet(
      {.design = design == Design::paper ? RrqnetDesign::paper : RrqnetDesign::compact,
       .width = width,
       .evolutionary_blocks = 2,
       .reconciliation_blocks = 2,
       .triangle_every = 2});
}

/// The norm of the difference over the norm of `expected`.
double relative_error(const Context& cpu, const Tensor& actual, const Tensor& expected) {
  const Tensor difference = cpu.memory().clone(actual);
  cpu.network().blend(-1, expected, 1, difference);
  return std::sqrt(cpu.network().sum_of_squares(difference) /
                   cpu.network().sum_of_squares(expected));
}

struct Training {
  Tensor first_gradients;
  std::vector<float> losses;
};

/// Adam steps on one batch, towards labels that are the sign of an input.
Training train(const Context& context, const Graph& graph, const NamedTensors& inputs, DType type,
               int steps) {
  Memory& memory = context.memory();
  Network network(context, graph, type);
  Optimiser optimiser(context, network, {.learning_rate = 3e-3F});
  const Tensor& map = inputs.at(graph.has_input("candidate") ? "candidate" : "rough");
  const Tensor weights = memory.to_device(Tensor::filled(map.shape(), 1.0F / map.size()));
  const int64_t classes = graph.nodes()[graph.output("logits")].type.channels;
  const Tensor labels = Tensor::zeros({map.size(), classes});
  for (int64_t k = 0; k < labels.size(); ++k) labels.data()[k] = map.data()[k / classes] > 0;

  Training result;
  for (int step = 1; step <= steps; ++step) {
    const Tensor total = memory.zeros({1});
    const Tensor output = network.forward(inputs, logits, Mode::training).at("logits");
    const Tensor targets = memory.to_device(labels).reshaped(output.shape());
    network.backward({{"logits", context.network().add_loss(Loss::binary_cross_entropy, output,
                                                            targets, weights, total)}});
    if (step == 1) result.first_gradients = memory.to_host(memory.clone(network.gradients()));
    result.losses.push_back(memory.to_host(total).values()[0]);
    REQUIRE(optimiser.update(step));
  }
  return result;
}

}  // namespace

TEST_CASE("plans give the CPU's logits, as closely as each type allows", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  const auto design = GENERATE(Design::paper, Design::compact, Design::rcmpm);
  const auto [width, length] = GENERATE(table<int64_t, int64_t>({{10, 3}, {10, 23}, {16, 37}}));
  Random random{2};
  Graph graph = small_network(design, width);
  randomise_weights(graph, random);
  const NamedTensors inputs = random_inputs(graph, {.length = length, .maps = 2}, random);
  const Tensor expected = Plan(cpu, graph, logits).run(inputs).at("logits");
  const auto error = [&](DType type) {
    return relative_error(cpu, Plan(gpu, graph, logits, type).run(inputs).at("logits"), expected);
  };
  CAPTURE(design, width, length);
  CHECK(error(DType::float32) < 1e-4);
  CHECK(error(DType::float16) < 1e-2);
  CHECK(error(DType::bfloat16) < 8e-2);
}

TEST_CASE("a triangle of any width and length is the CPU's when a plan joins it", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  const auto [heads, length] =
      GENERATE(table<int64_t, int64_t>({{1, 1}, {5, 17}, {16, 64}, {19, 67}}));
  Random random{9};
  Graph graph;
  const NodeId input = graph.add_input("pairs", {Domain::pairs, 4});
  const NodeId choices =
      graph.add("choices", Convolution({.outputs = heads, .initial_gain = 3}), {input});
  const NodeId values = graph.add("values", Convolution({.outputs = heads}), {input});
  const NodeId passed = graph.add("triangle", Triangle(16), {choices, values});
  graph.mark_output("logits", graph.add("symmetric", Symmetrise(), {passed}));
  graph.initialise(9);
  const NamedTensors inputs{{"pairs", random_tensor({2, length, length, 4}, random)}};
  const Plan plan(gpu, graph, logits, DType::float16);
  CHECK(plan.step_count() == 2);
  CHECK(worst_error(cpu, plan.run(inputs).at("logits"),
                    Plan(cpu, graph, logits).run(inputs).at("logits")) < 1e-2);
}

TEST_CASE("gradients match the CPU's on images larger than the card's grid", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  Random random{3};
  Graph graph = build_rrqnet({.evolutionary_blocks = 1, .reconciliation_blocks = 1});
  graph.initialise(3);
  const NamedTensors inputs = random_inputs(graph, {.length = 150, .maps = 2}, random);
  const auto gradients = [&](const Context& context) {
    return train(context, graph, inputs, DType::float32, 1).first_gradients;
  };
  CHECK(relative_error(cpu, gradients(gpu), gradients(cpu)) < 2e-3);
}

TEST_CASE("training in bfloat16 lowers the loss as the CPU does", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  const auto design = GENERATE(Design::paper, Design::rcmpm);
  Random random{4};
  Graph graph = small_network(design, 16);
  graph.initialise(4);
  const NamedTensors inputs = random_inputs(graph, {.length = 21, .targets = 2}, random);
  const Training expected = train(cpu, graph, inputs, DType::float32, 30);
  const Training found = train(gpu, graph, inputs, DType::bfloat16, 30);
  const float fall = expected.losses.front() - expected.losses.back();
  CAPTURE(design, expected.losses, found.losses);
  REQUIRE(fall > 0.3);
  CHECK(relative_error(cpu, found.first_gradients, expected.first_gradients) < 0.1);
  CHECK(std::abs(found.losses.back() - expected.losses.back()) < 0.1 * fall);
}

TEST_CASE("Muon's steps on matrices of many shapes are the CPU's", "[device]") {
  const Context gpu = gpu_context();
  Graph graph = small_network(Design::rcmpm, 40);
  graph.initialise(5);
  const auto change_on = [&](const Context& context) {
    Network network(context, graph);
    Optimiser optimiser(context, network,
                        {.kind = OptimiserKind::muon, .weight_decay = 10, .clip = 5});
    const Tensor start = context.memory().clone(network.parameters());
    Random random{5};
    for (int step = 1; step <= 2; ++step) {
      context.memory().copy(random_tensor(start.shape(), random), network.gradients());
      REQUIRE(optimiser.update(step));
    }
    context.network().blend(1, network.parameters(), -1, start);
    return context.memory().to_host(start);
  };
  const Context cpu = cpu_context();
  CHECK(relative_error(cpu, change_on(gpu), change_on(cpu)) < 1e-4);
}

TEST_CASE("the example's confidences and score are within 0.01 of the CPU's", "[device]") {
  const auto score_on = [](const std::string& device) {
    return Scorer({.device = device})
        .score(source_path("data/example/ras.a2m"), {source_path("data/example/ras.freecontact")})
        .maps.at(0);
  };
  const MapScore found = score_on(gpu_context().device_name());
  const MapScore expected = score_on("cpu");
  CHECK(std::abs(found.score - expected.score) < 0.01);
  REQUIRE(found.contacts.size() == expected.contacts.size());
  for (size_t k = 0; k < found.contacts.size(); ++k) {
    CHECK(std::abs(found.contacts[k].score - expected.contacts[k].score) < 0.01);
  }
}

}  // namespace contactnet::test
