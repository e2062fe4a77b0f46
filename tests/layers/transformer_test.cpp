#include <hwy/highway.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <string>
#include <vector>

#include <contactnet/layers/plan.hpp>
#include <contactnet/layers/registry.hpp>
#include <contactnet/layers/transformer.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

/// Through a copy that the registry makes from the layer's settings. Returns the first output.
Tensor run_layer(const Context& context, const Layer& layer, const std::vector<Tensor>& inputs,
                 const std::vector<Tensor>& weights) {
  Graph graph;
  std::vector<NodeId> ids;
  NamedTensors named;
  for (const Tensor& input : inputs) {
    const std::string name = std::to_string(ids.size());
    ids.push_back(graph.add_input(name, input.dim(3)));
    named[name] = input;
  }
  const NodeId node = graph.add("layer", LayerRegistry().make(layer.kind(), layer.settings()), ids);
  graph.set_weights(node, weights);
  graph.mark_output("result", node);
  return Plan(context, graph, {"result"}).run(named).at("result");
}

struct LinearCase {
  LinearCase(int64_t rows, int64_t inputs, int64_t outputs, Random& random)
      : input(random_tensor({1, 1, rows, inputs}, random)),
        shortcut(random_tensor({1, 1, rows, outputs}, random)),
        matrix(random_tensor({outputs, inputs}, random, 1 / std::sqrt(static_cast<float>(inputs)))),
        bias(random_tensor({outputs}, random)) {}

  double error(const Context& context, MatrixForm form) const {
    const int64_t inputs = matrix.dim(1);
    const int64_t outputs = matrix.dim(0);
    const Tensor expected = Tensor::zeros(shortcut.shape());
    for (int64_t at = 0; at < expected.size(); ++at) {
      double sum = double{bias.data()[at % outputs]} + shortcut.data()[at];
      for (int64_t k = 0; k < inputs; ++k) {
        sum += double{input.data()[at / outputs * inputs + k]} *
               matrix.data()[at % outputs * inputs + k];
      }
      expected.data()[at] = sum * std::erfc(-sum / std::sqrt(2)) / 2;
    }
    const Linear layer({outputs, Activation::gelu, form});
    return worst_error(context, run_layer(context, layer, {input, shortcut}, {matrix, bias}),
                       expected);
  }

  Tensor input;
  Tensor shortcut;
  Tensor matrix;
  Tensor bias;
};

constexpr std::array<std::array<int, 3>, 7> awkward_sizes{{{1, 1, 1},
                                                           {5, 127, 63},
                                                           {6, 128, 64},
                                                           {7, 129, 65},
                                                           {3, 5, 17},
                                                           {13, 257, 131},
                                                           {29, 40, 15}}};

TEST_CASE("a linear layer matches a naive product", "[transformer][device]") {
  const Context context = each_device();
  Random random{1};
  for (const auto& [rows, inputs, outputs] : awkward_sizes) {
    CAPTURE(rows, inputs, outputs);
    const LinearCase linear(rows, inputs, outputs, random);
    CHECK(linear.error(context, MatrixForm::exact) < 1e-5);
    CHECK(linear.error(context, MatrixForm::rounded) <
          (context.device() == Device::cpu ? 0.03 : 1e-3));
  }
}

TEST_CASE("8-bit products hold for every vector width, with outliers and zeros", "[transformer]") {
  Random random{2};
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [rows, inputs, outputs] : awkward_sizes) {
      CAPTURE(hwy::TargetName(target), rows, inputs, outputs);
      const Context context = cpu_context(static_cast<int>(random.integer(1, 5)));
      CHECK(LinearCase(rows, inputs, outputs, random).error(context, MatrixForm::rounded) < 0.03);
    }
    CAPTURE(hwy::TargetName(target));
    const Context context = cpu_context();
    // Rounded as it is, a channel of 50 would leave the others a few levels.
    const LinearCase outlier(9, 512, 70, random);
    for (int64_t row = 0; row < 9; ++row) outlier.input.data()[512 * row + 7] = 50;
    for (int64_t out = 0; out < 70; ++out) outlier.matrix.data()[512 * out + 7] = 0;
    CHECK(outlier.error(context, MatrixForm::rounded) < 0.04);

    // One channel alone is turned into equal values, and so into the largest sums there can be.
    const LinearCase extreme(2, 128, 2, random);
    context.memory().clear(extreme.input);
    context.memory().clear(extreme.matrix);
    extreme.input.data()[0] = extreme.matrix.data()[0] = 3;
    CHECK(extreme.error(context, MatrixForm::rounded) < 1e-5);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("an embedding looks tokens up, and gives NaN for others", "[transformer][device]") {
  const Context context = each_device();
  const Tensor table = Tensor::from({3, 2}, std::array{1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F});
  const Tensor tokens = Tensor::from({1, 1, 4, 1}, std::array{2.0F, 0.0F, 3.0F, -1.0F});
  const Tensor rows = run_layer(context, Embedding(3, 2), {tokens}, {table});
  CHECK(std::vector(rows.data(), rows.data() + 4) == std::vector<float>{5, 6, 1, 2});
  for (const float value : rows.values().subspan(4)) CHECK(std::isnan(value));
}

TEST_CASE("a layer norm matches its definition, far from zero too", "[transformer][device]") {
  const Context context = each_device();
  Random random{3};
  for (const int64_t width : {1, 5, 31, 33, 67}) {
    const Tensor input = random_tensor({2, 3, 3, width}, random);
    for (float& value : input.values()) value += 100;
    const Tensor gain = random_tensor({width}, random);
    const Tensor offset = random_tensor({width}, random);
    const Tensor expected = Tensor::zeros(input.shape());
    for (int64_t first = 0; first < input.size(); first += width) {
      double mean = 0;
      double square = 0;
      for (const double value : input.values().subspan(first, width)) {
        mean += value / width;
        square += value * value / width;
      }
      for (int64_t c = 0; c < width; ++c) {
        expected.data()[first + c] = (input.data()[first + c] - mean) /
                                         std::sqrt(square - mean * mean + 0.01) * gain.data()[c] +
                                     offset.data()[c];
      }
    }
    CHECK(worst_error(context, run_layer(context, LayerNorm(0.01F), {input}, {gain, offset}),
                      expected) < 1e-4);
  }
}

TEST_CASE("attention takes each image of a batch by itself", "[transformer][device]") {
  const Context context = each_device();
  Random random{4};
  std::vector<Tensor> inputs;
  for (const int64_t channels : {72, 72, 72, 36, 1}) {
    inputs.push_back(random_tensor({2, 1, 19, channels}, random));
  }
  const Tensor projection = random_tensor({2, 3}, random);
  const RotaryAttention layer(2, 3);
  const Tensor both = run_layer(context, layer, inputs, {projection});
  for (Tensor& input : inputs) input = input.slice(1, 1);
  CHECK(worst_error(context, run_layer(context, layer, inputs, {projection}), both.slice(1, 1)) <
        1e-6);
  CHECK_THROWS_AS(run_layer(context, RotaryAttention(8, 3), inputs, {}), InputError);
}

}  // namespace
}  // namespace contactnet::test
