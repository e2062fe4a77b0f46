#include "tests/support/tensors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace contactnet::test {

Tensor random_tensor(const Shape& shape, Random& random, float deviation) {
  Tensor tensor = Tensor::zeros(shape);
  for (float& value : tensor.values()) value = deviation * random.normal();
  return tensor;
}

double worst_error(const Context& context, const Tensor& actual, const Tensor& expected) {
  constexpr double failure = std::numeric_limits<double>::infinity();
  if (actual.shape() != expected.shape()) return failure;
  const Tensor got = context.memory().to_host(actual);
  const Tensor wanted = context.memory().to_host(expected);
  double worst = 0;
  double scale = 1;
  for (int64_t at = 0; at < got.size(); ++at) {
    const double difference = std::abs(got.data()[at] - wanted.data()[at]);
    if (std::isnan(difference)) return failure;
    worst = std::max(worst, difference);
    scale = std::max<double>(scale, std::abs(wanted.data()[at]));
  }
  return worst / scale;
}

void randomise_weights(Graph& graph, Random& random) {
  for (NodeId id = 0; id < std::ssize(graph.nodes()); ++id) {
    std::vector<Tensor> weights;
    for (const WeightSpec& spec : graph.nodes()[id].specs) {
      const bool kernel = spec.role == WeightRole::kernel;
      weights.push_back(random_tensor(spec.shape, random, kernel ? spec.initial : 0.3F));
      if (kernel || spec.initial == 0) continue;
      for (float& value : weights.back().values()) value = spec.initial * std::exp(value);
    }
    graph.set_weights(id, weights);
  }
}

Moments moments_of(const Context& context, const Tensor& input, int64_t groups) {
  NormalisationKernels& kernels = context.kernels().normalisation();
  Memory& memory = context.memory();
  const int64_t channels = input.dim(-1);
  Moments moments{memory.empty({groups, channels}), memory.empty({groups, channels})};
  kernels.moments(
      input, moments,
      Workspace(memory.empty({kernels.moments_workspace(groups, channels)}, DType::uint8)));
  return moments;
}

}  // namespace contactnet::test
