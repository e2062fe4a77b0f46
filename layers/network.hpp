#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <contactnet/layers/graph.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Where one trainable weight lies in a network's flat arrays.
struct ParameterSlot {
  WeightSpec spec;
  int64_t offset = 0;

  /// The weight's part of an array laid out like Network::parameters.
  Tensor in(const Tensor& flat) const {
    return flat.slice(offset, element_count(spec.shape)).reshaped(spec.shape);
  }
};

/// A graph on a device, run layer by layer, forward and back. The context must outlive it.
class Network {
 public:
  /// Activations are held as `type`; inputs, outputs and their gradients are float32.
  Network(const Context& context, Graph graph, DType type = DType::float32);

  /// Computes the named outputs, on the device. Inputs may be on the host.
  NamedTensors forward(const NamedTensors& inputs, std::span<const std::string> outputs, Mode mode);
  /// Adds to gradients(), given those of outputs of the last forward call in training mode.
  void backward(const NamedTensors& output_gradients);

  /// About how much memory a step forward and back takes for inputs of these shapes.
  int64_t training_bytes(const NamedTensors& inputs) const;

  /// Flat arrays of the float32 weights on the device, which the caller may change in place.
  const Tensor& parameters() const { return parameters_; }
  const Tensor& gradients() const { return gradients_; }
  const Tensor& statistics() const { return statistics_; }
  const std::vector<ParameterSlot>& slots() const { return slots_; }

  /// The graph with a copy of the current weights.
  Graph graph() const { return graph(parameters_, statistics_); }
  /// The same for other arrays of that layout, such as running averages.
  Graph graph(const Tensor& parameters, const Tensor& statistics) const;

 private:
  std::vector<std::vector<Tensor>> views(const Tensor& parameters, const Tensor& statistics) const;

  const Context& context_;
  Graph graph_;
  DType type_;
  Tensor parameters_;
  Tensor gradients_;
  Tensor statistics_;
  std::vector<ParameterSlot> slots_;
  std::vector<std::vector<Tensor>> weights_;
  std::vector<std::vector<Tensor>> weight_gradients_;
  std::vector<std::optional<LayerCall>> calls_;
};

}  // namespace contactnet
