#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <utility>

#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/plan.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

template <typename Concrete>
Tensor result_of(const Context& context, Concrete layer, const Tensor& first,
                 const Tensor& second) {
  Graph graph;
  graph.mark_output("result", graph.add("layer", std::move(layer),
                                        {graph.add_input("first", first.dim(3)),
                                         graph.add_input("second", second.dim(3))}));
  return Plan(context, graph, {"result"}).run({{"first", first}, {"second", second}}).at("result");
}

}  // namespace

TEST_CASE("gathering sums each row of pairs by its weights", "[device]") {
  const Context context = test::each_device();
  Random random{5};
  for (const auto& [length, channels] : {std::pair{1, 1}, {1, 3}, {5, 1}, {17, 19}}) {
    const Tensor pairs = test::random_tensor({2, length, length, channels}, random);
    const Tensor weights = test::random_tensor({2, length, length, 1}, random);
    const Tensor expected = Tensor::zeros({2, 1, length, channels});
    for (int64_t at = 0; at < pairs.size(); ++at) {
      expected.data()[at / channels / length * channels + at % channels] +=
          weights.data()[at / channels] * pairs.data()[at];
    }
    CHECK(test::worst_error(context, result_of(context, Gather(), pairs, weights), expected) <
          1e-5);
  }
}

TEST_CASE("a triangle averages over the third residue, as each channel chooses", "[device]") {
  const Context context = test::each_device();
  Random random{6};
  constexpr int64_t channels = 3;
  for (const int64_t length : {1, 5, 17}) {
    const Shape shape = {2, length, length, channels};
    const double sharpness = length > 5 ? std::log(length) / std::log(5) : 1;
    const Tensor choice = test::random_tensor(shape, random, 2);
    const Tensor values = test::random_tensor(shape, random);
    const Tensor expected = Tensor::zeros(shape);
    for (int64_t at = 0; at < expected.size(); ++at) {
      const int64_t c = at % channels;
      const int64_t j = at / channels % length;
      const int64_t row = at / channels / length;
      double sum = 0;
      double total = 0;
      for (int64_t k = 0; k < length; ++k) {
        const double weight =
            std::exp(sharpness * choice.data()[(row * length + k) * channels + c]);
        sum += weight * values.data()[((row - row % length + k) * length + j) * channels + c];
        total += weight;
      }
      expected.data()[at] = static_cast<float>(sum / total);
    }
    CHECK(test::worst_error(context, result_of(context, Triangle(5), choice, values), expected) <
          1e-5);
  }
}

}  // namespace contactnet
