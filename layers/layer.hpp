#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/context.hpp>

namespace contactnet {

/// A layer's options as text, which is how a model file stores them.
using LayerSettings = std::map<std::string, std::string, std::less<>>;

/// Kernels start random and suit weight decay. Statistics are updated by the layer itself, and
/// have no gradient.
enum class WeightRole { kernel, offset, gain, statistic };

struct WeightSpec {
  std::string name;
  Shape shape;
  WeightRole role = WeightRole::kernel;
  /// The standard deviation of a kernel's first values; the first value itself for other roles.
  float initial = 0;
};

enum class Mode { training, inference };

/// One use of a layer: what forward was given, and what it leaves for backward.
struct LayerCall {
  const Context& context;
  Mode mode = Mode::inference;
  std::vector<Tensor> inputs;
  std::span<const Tensor> weights;
  Tensor output;
  std::vector<Tensor> saved;
};

/// The gradient of one tensor, summed over the layers that read it.
struct Gradient {
  bool wanted = true;
  /// Absent until the first part arrives. It may be shared, so it is replaced, never changed.
  Tensor sum;

  void add(const Context& context, const Tensor& part) {
    if (wanted) sum = sum ? context.network().apply(part, {.shortcut = sum}) : part;
  }
};

struct LayerGradients {
  Tensor output;
  std::vector<Gradient*> inputs;
  /// Totals to add to, in the order of Layer::weights.
  std::span<const Tensor> weights;
};

/// For a layer that ends in activation(... + shortcut): passes the gradient to the shortcut, if it
/// has one, and returns the gradient of what came before.
Tensor backward_through_epilogue(Activation activation, const LayerCall& call,
                                 const LayerGradients& gradients);

/// An operation on [N, H, W, C] tensors, for any device. It holds options only: the graph keeps
/// the weights, so one layer object can serve many threads.
class Layer {
 public:
  virtual ~Layer() = default;

  virtual std::string_view kind() const = 0;
  virtual LayerSettings settings() const { return {}; }
  /// Throws if the layer cannot take inputs with these channel counts.
  virtual int64_t output_channels(std::span<const int64_t> inputs) const = 0;
  virtual std::vector<WeightSpec> weights(std::span<const int64_t> /*inputs*/) const { return {}; }

  virtual Tensor forward(LayerCall& call) const = 0;
  /// Follows a forward call in training mode.
  virtual void backward(const LayerCall& call, const LayerGradients& gradients) const = 0;
};

/// The built-in layer with this kind() and these settings(). Throws InputError for any other.
std::shared_ptr<const Layer> make_layer(std::string_view kind, const LayerSettings& settings);

}  // namespace contactnet
