#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/context.hpp>
#include <contactnet/layers/settings.hpp>
#include <contactnet/layers/value_type.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Kernels start random and suit weight decay. Statistics are updated by the layer itself, and
/// have no gradient.
enum class WeightRole { kernel, offset, gain, statistic };

struct WeightSpec {
  std::string name;
  Shape shape;
  WeightRole role = WeightRole::kernel;
  /// The standard deviation of a kernel's first values; the first value itself for other roles.
  float initial = 0;
  /// As the layer gets it. A graph may hold a float32 weight in 16 bits. Only float32 is trained.
  DType type = DType::float32;
};

/// A layer's weights in whatever form its kernels want.
class Prepared {
 public:
  virtual ~Prepared() = default;
};

/// A use of a layer, before it has any memory.
struct LayerShapes {
  const Context& context;
  Mode mode = Mode::inference;
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
};

/// The memory that forward needs besides its outputs.
struct Scratch {
  /// In training, these last until backward.
  std::vector<TensorSpec> tensors;
  /// The most that any one of its kernels asks for.
  int64_t workspace_bytes = 0;
};

/// One use of a layer. Every tensor is on the device; outputs and scratch are not initialised.
struct LayerCall {
  const Context& context;
  Mode mode = Mode::inference;
  std::vector<Tensor> inputs;
  /// A plan leaves these out if the layer has prepared them.
  std::span<const Tensor> weights;
  const Prepared* prepared = nullptr;
  std::vector<Tensor> outputs;
  std::vector<Tensor> scratch;
  Workspace workspace;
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
  std::vector<Tensor> outputs;
  std::vector<Gradient*> inputs;
  /// Totals to add to, in the order of Layer::weights.
  std::span<const Tensor> weights;
};

/// An operation on [N, H, W, C] tensors, for any device. It holds options only: the graph keeps
/// the weights, so one layer object can serve many threads.
class Layer {
 public:
  virtual ~Layer() = default;

  /// What a model file stores, and a LayerRegistry reads back.
  virtual std::string_view kind() const = 0;
  virtual LayerSettings settings() const { return {}; }

  /// The domain that an input must have. Those with `image` may have any, but all the same one.
  virtual Domain input_domain(size_t /*index*/) const { return Domain::image; }
  /// One or more. Throws InputError if the layer cannot take these inputs.
  virtual std::vector<ValueType> outputs(std::span<const ValueType> inputs) const = 0;
  /// Unless overridden, the inputs must agree in their images and length, and the outputs get the
  /// same. Throws InputError.
  virtual std::vector<Shape> output_shapes(std::span<const Shape> inputs,
                                           std::span<const ValueType> outputs) const;
  virtual std::vector<WeightSpec> weights(std::span<const ValueType> /*inputs*/) const {
    return {};
  }

  /// For activations of `type`; null if there is nothing to do. A plan calls this once, with the
  /// weights on the host. A network does before each forward call, with them on the device.
  virtual std::unique_ptr<Prepared> prepare(const Context& /*context*/,
                                            std::span<const Tensor> /*weights*/,
                                            DType /*type*/) const {
    return nullptr;
  }
  virtual Scratch scratch(const LayerShapes& /*shapes*/) const { return {}; }

  /// Fills the call's outputs, and takes no memory from the context.
  virtual void forward(const LayerCall& call) const = 0;
  /// Follows a forward call in training mode, without its prepared weights and its workspace.
  /// Unless overridden, it throws that the layer cannot be trained.
  virtual void backward(const LayerCall& call, const LayerGradients& gradients) const;
};

}  // namespace contactnet
