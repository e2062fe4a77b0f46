#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/network.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>
#include <contactnet/models/networks/rcmpm.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

using test::random_tensor;

double dot(const Context& context, const Tensor& first, const Tensor& second) {
  const Tensor a = context.memory().to_host(first);
  const Tensor b = context.memory().to_host(second);
  return std::inner_product(a.values().begin(), a.values().end(), b.data(), 0.0);
}

/// Compares backward with central differences, along a random direction within each weight.
void check_gradients(const Context& context, Graph graph, const NamedTensors& inputs,
                     const std::string& output, double tolerance) {
  Random random{7};
  test::randomise_weights(graph, random);
  Network network(context, graph);
  const std::vector<std::string> outputs = {output};
  const auto forward = [&] { return network.forward(inputs, outputs, Mode::training).at(output); };
  const Tensor probe = random_tensor(forward().shape(), random);
  network.backward({{output, probe}});
  const double whole = std::sqrt(context.network().sum_of_squares(network.gradients()));
  REQUIRE(whole > 0);

  constexpr float step = 2e-3F;
  for (const ParameterSlot& slot : network.slots()) {
    const Tensor weight = slot.in(network.parameters());
    const Tensor direction = context.memory().to_device(
        random_tensor(weight.shape(), random, 1 / std::sqrt(static_cast<float>(weight.size()))));
    const auto moved_by = [&](float distance) {
      context.network().blend(distance, direction, 1, weight);
      return dot(context, forward(), probe);
    };
    const double ahead = moved_by(step);
    const double measured = (ahead - moved_by(-2 * step)) / (2 * step);
    moved_by(step);
    const double computed = dot(context, slot.in(network.gradients()), direction);
    CAPTURE(slot.spec.name, slot.offset, measured, computed, whole);
    CHECK(std::abs(measured - computed) < tolerance * (std::abs(measured) + 0.03 * whole));
  }
}

/// A convolution before each input turns the layer's input gradients into weight gradients.
template <typename ConcreteLayer>
void check_layer(const Context& context, const ConcreteLayer& layer,
                 const std::vector<Shape>& shapes) {
  CAPTURE(layer.kind(), layer.settings());
  Random random{8};
  Graph graph;
  NamedTensors inputs;
  std::vector<NodeId> sources;
  for (const Shape& shape : shapes) {
    const std::string name = "input" + std::to_string(sources.size());
    inputs[name] = random_tensor({shape[0], shape[1], shape[2], 4}, random);
    sources.push_back(
        graph.add(name + ".mixed", Convolution({.outputs = shape[3]}), {graph.add_input(name, 4)}));
  }
  graph.mark_output("output", graph.add("layer", layer, sources));
  check_gradients(context, graph, inputs, "output", 0.02);
}

}  // namespace

TEST_CASE("every layer's gradients match finite differences", "[device]") {
  const Context context = test::each_device();
  const Shape pairs = {2, 5, 5, 3};
  for (const Activation activation : {Activation::identity, Activation::relu, Activation::elu,
                                      Activation::sigmoid, Activation::gelu}) {
    check_layer(context, Activate(activation), {pairs});
    check_layer(context, Convolution({3, 3, 3, 2, activation}), {{2, 5, 5, 2}, pairs});
    check_layer(context, Norm({.activation = activation}), {pairs, pairs});
  }
  check_layer(context, Convolution({4, 5, 5}), {pairs});
  check_layer(context, Convolution({4, 1, 5}), {{2, 1, 7, 3}});
  check_layer(context, Norm({.scope = NormScope::instance}), {pairs});
  check_layer(context, Add(), {pairs, pairs});
  check_layer(context, Concatenate(), {pairs, {6, 5, 5, 1}, {6, 5, 5, 2}});
  check_layer(context, TakeChannel(1), {pairs});
  check_layer(context, Softmax(), {pairs});
  check_layer(context, OuterSum(), {{2, 1, 5, 6}});
  check_layer(context, Symmetrise(), {pairs});
  check_layer(context, Gather(), {pairs, {2, 5, 5, 1}});
  check_layer(context, Triangle(), {pairs, pairs});
  check_layer(context, Triangle(2), {pairs, pairs});
  check_layer(context, Propagate(), {{2, 1, 5, 3}, {2, 5, 5, 1}});
}

TEST_CASE("a whole rrQNet's gradients match, with two maps of each target", "[device]") {
  const Context context = test::each_device();
  Random random{9};
  const Graph graph =
      build_rrqnet({.width = 4, .evolutionary_blocks = 2, .reconciliation_blocks = 2});
  check_gradients(context, graph,
                  {{"precision", random_tensor({2, 5, 5, precision_channels}, random)},
                   {"candidate", random_tensor({4, 5, 5, 1}, random)}},
                  "confidence", 0.05);
}

TEST_CASE("a whole RCMPM's gradients match", "[device]") {
  const Context context = test::each_device();
  Random random{10};
  const StackSettings stack{.blocks = 1, .width = 4};
  check_gradients(context, build_rcmpm({.sequence = stack, .pairs = stack}),
                  {{"pssm", random_tensor({2, 1, 4, 20}, random)},
                   {"secondary_structure", random_tensor({2, 1, 4, 3}, random)},
                   {"accessibility", random_tensor({2, 1, 4, 3}, random)},
                   {"edges", random_tensor({2, 4, 4, 1}, random, 0.3F)},
                   {"rough", random_tensor({2, 4, 4, 1}, random)},
                   {"statistics", random_tensor({2, 4, 4, 4}, random)}},
                  "contacts", 0.05);
}

}  // namespace contactnet
