#pragma once

#include <contactnet/core/random.hpp>
#include <contactnet/layers/graph.hpp>

namespace contactnet::test {

struct InputSize {
  int64_t length = 0;
  int64_t targets = 1;
  /// Candidate maps for each target.
  int64_t maps = 1;
};

/// Host tensors of about unit size for every input of an rrQNet or RCMPM graph.
inline NamedTensors random_inputs(const Graph& graph, const InputSize& size, Random& random) {
  NamedTensors inputs;
  for (const Node& node : graph.nodes()) {
    if (node.layer) continue;
    const std::string& name = node.name;
    const int64_t images = size.targets * (name == "candidate" ? size.maps : 1);
    const Tensor input = Tensor::zeros(node.type.shape(size.length, images));
    const float limit = name == "edges" ? 4.0F / size.length : 1;
    for (float& value : input.values()) value = random.uniform(-limit, limit);
    inputs[name] = input;
  }
  return inputs;
}

}  // namespace contactnet::test
