#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <contactnet/layers/graph.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A graph compiled for inference: batch norms and 1x1 convolutions folded away, and bias,
/// shortcut, activation and scale fused into the convolutions. A call takes one arena for all of
/// its steps, and a second if it has freed a large input on the way. The context must outlive it.
class Plan {
 public:
  /// What share() has worked out, and later runs still need.
  struct Shared {
    std::vector<Tensor> values;
    std::vector<bool> done;
  };

  /// Activations are held as `type`; inputs and outputs are float32. With a 16-bit type, a
  /// sigmoid or softmax that no weights follow is computed in float32, as is all after it.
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
  /// The memory that a full run takes, inputs aside, if each input has this length and this many
  /// images.
  int64_t peak_bytes(int64_t length, int64_t images = 1) const;

 private:
  struct Steps;
  std::unique_ptr<Steps> steps_;
};

}  // namespace contactnet
