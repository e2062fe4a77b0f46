#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>
#include <vector>

#include <contactnet/layers/convolution.hpp>
#include <contactnet/train/optimiser.hpp>
#include "tests/support/devices.hpp"

namespace contactnet {
namespace {

using Catch::Approx;

/// One 1x1 convolution whose kernel is all ones.
Graph ones(int64_t inputs, int64_t outputs) {
  Graph graph;
  const NodeId node =
      graph.add("layer", Convolution({.outputs = outputs}), {graph.add_input("x", inputs)});
  graph.set_weights(node, {Tensor::filled({1, 1, inputs, outputs}, 1), Tensor::zeros({outputs})});
  return graph;
}

/// The single weight after steps with these gradients.
float weight_after(const Context& context, const OptimiserSettings& settings,
                   const std::vector<float>& gradients) {
  Network network(context, ones(1, 1));
  Optimiser optimiser(context, network, settings);
  int64_t step = 0;
  for (const float gradient : gradients) {
    context.memory().copy(Tensor::filled({1}, gradient), network.gradients().slice(0, 1));
    CHECK(optimiser.update(++step) == std::isfinite(gradient));
  }
  return network.graph().nodes()[1].weights[0].values()[0];
}

}  // namespace

TEST_CASE("SGD and Adam take the steps of their definitions", "[device]") {
  const Context context = test::each_device();
  const OptimiserSettings sgd{.kind = OptimiserKind::sgd, .learning_rate = 0.1F, .momentum = 0.5F};
  CHECK(weight_after(context, sgd, {2, 4}) == Approx(1 - 0.1 * 2 - 0.1 * 5));
  const double mean = (0.9 * 0.1 * 2 + 0.1 * -4) / (1 - 0.9 * 0.9);
  const double square = (0.999 * 0.001 * 4 + 0.001 * 16) / (1 - 0.999 * 0.999);
  CHECK(weight_after(context, {.learning_rate = 0.1F}, {2, -4}) ==
        Approx(1 - 0.1 - 0.1 * mean / std::sqrt(square)).epsilon(1e-4));
  CHECK(weight_after(
            context,
            {.kind = OptimiserKind::sgd, .learning_rate = 0.1F, .weight_decay = 2, .clip = 3},
            {50}) == Approx(0.8 - 0.3));
  CHECK(weight_after(context, sgd, {std::numeric_limits<float>::quiet_NaN()}) == 1);
}

TEST_CASE("Muon's step has the same size in strong and weak directions", "[device]") {
  const Context context = test::each_device();
  constexpr int64_t size = 16;
  Network network(context, ones(size, size));
  Optimiser optimiser(context, network, {.kind = OptimiserKind::muon, .learning_rate = 1});
  const Tensor gradient = Tensor::zeros({size * size});
  for (int64_t i = 0; i < size; ++i)
    gradient.data()[i * size + i] = std::pow(1.3F, static_cast<float>(i));
  context.memory().copy(gradient, network.gradients().slice(0, size * size));
  REQUIRE(optimiser.update(1));
  const Tensor kernel = network.graph().nodes()[1].weights[0];
  for (int64_t at = 0; at < size * size; ++at) {
    CHECK(1 - kernel.data()[at] == (at % (size + 1) == 0 ? Approx(0.75).margin(0.25) : Approx(0)));
  }
}

}  // namespace contactnet
