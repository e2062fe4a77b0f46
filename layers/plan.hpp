#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <contactnet/layers/graph.hpp>

namespace contactnet {

/// A graph compiled for inference: batch norms and 1x1 convolutions folded away, and bias,
/// shortcut, activation and scale fused into the convolutions. The context must outlive it.
class Plan {
 public:
  /// What share() has worked out, and later runs still need.
  struct Shared {
    std::vector<Tensor> values;
    std::vector<bool> done;
  };

  /// Activations are held as `type`; inputs and outputs are float32.
  Plan(const Context& context, const Graph& graph, const std::vector<std::string>& outputs,
       DType type = DType::float32);
  Plan(Plan&&) noexcept;
  ~Plan();

  /// Runs, once, everything that depends on these inputs alone. Inputs may be on the host; move
  /// them in to have each freed after its last use.
  Shared share(NamedTensors inputs) const;
  /// Runs the rest and returns the outputs, on the host.
  NamedTensors run(NamedTensors inputs, Shared shared = {}) const;

  /// Kernel passes in a full run.
  int64_t step_count() const;
  /// The most channels held at once, inputs aside: times the pixels and the type's size, this
  /// bounds the activations' memory.
  int64_t peak_channels() const;

 private:
  struct Steps;
  std::unique_ptr<Steps> steps_;
};

}  // namespace contactnet
