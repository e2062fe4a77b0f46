// Layers are broken into single operations, and each is merged into the step that feeds it when
// nothing else reads that step.

#include <contactnet/layers/fusion.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <contactnet/layers/calls.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/fused.hpp>
#include <contactnet/layers/normalisation.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>

namespace contactnet {
namespace {

/// A further output is one of a layer's after its first.
enum class Kind { input, convolution, pointwise, layer, further_output };

/// One pass over the activations. Its tensors are on the host.
struct FusedStep {
  Kind kind = Kind::pointwise;
  /// Earlier steps. For a convolution or a pointwise step, a second one is the shortcut.
  std::vector<int> inputs;
  /// The node that it comes from, and whether it holds that node's value.
  const Node* node = nullptr;
  bool ends_node = false;
  /// Part of a head that has been widened to float32.
  bool wide = false;
  ConvolutionShape shape;
  /// A layer's weights, or a convolution's kernel.
  std::vector<Tensor> weights;
  Epilogue epilogue;
  std::shared_ptr<const Layer> layer;
};

/// values * scale + shift along the last axis, as a new tensor. `shift` may be absent.
Tensor scaled(const Tensor& values, const Tensor& scale, const Tensor& shift) {
  Tensor result = Tensor::zeros(values.shape());
  const int64_t channels = scale.size();
  for (int64_t at = 0; at < values.size(); at += channels) {
    for (int64_t c = 0; c < channels; ++c) {
      result.data()[at + c] =
          values.data()[at + c] * scale.data()[c] + (shift ? shift.data()[c] : 0);
    }
  }
  return result;
}

/// Two tensors of one shape, joined along the last axis.
Tensor side_by_side(const Tensor& first, const Tensor& second) {
  Shape shape = first.shape();
  const int64_t run = std::exchange(shape.back(), 2 * first.dim(-1));
  Tensor result = Tensor::zeros(shape);
  for (int64_t at = 0; at < first.size(); at += run) {
    std::copy_n(first.data() + at, run, result.data() + 2 * at);
    std::copy_n(second.data() + at, run, result.data() + 2 * at + run);
  }
  return result;
}

/// Each row of `rows`, [R, inputs], through each tap of `kernel`: [height, width, R, outputs].
Tensor through_taps(const Tensor& rows, const Tensor& kernel) {
  const int64_t inputs = kernel.dim(2);
  const int64_t outputs = kernel.dim(3);
  const int64_t count = rows.size() / inputs;
  Tensor result = Tensor::zeros({kernel.dim(0), kernel.dim(1), count, outputs});
  make_cpu_backend(1)->product().multiply(
      {.tensor = rows, .rows = count, .columns = inputs, .batch_stride = 0}, Matrices::of(kernel),
      Matrices::of(result), {});
  return result;
}

bool tap_is_inside(int tap, int border, int kernel) {
  const int cuts = kernel / 2 + 1;
  return tap >= border / cuts && tap < kernel - border % cuts;
}

/// A convolution's bias once a constant has been moved out of its input. Padding is zero rather
/// than that constant, so each border case leaves out the taps that fall outside.
Tensor bias_with_constant_input(const FusedStep& convolution, const Tensor& constant) {
  const ConvolutionShape& shape = convolution.shape;
  const Tensor per_tap = through_taps(constant, convolution.weights[0]);
  const int across = border_cases(shape.width);
  Tensor table = Tensor::zeros({border_cases(shape.height), across, shape.outputs});
  for (int border = 0; border < table.size() / shape.outputs; ++border) {
    float* bias = table.data() + border * shape.outputs;
    std::ranges::copy(convolution.epilogue.bias.values(), bias);
    for (int tap = 0; tap < shape.height * shape.width; ++tap) {
      if (!tap_is_inside(tap / shape.width, border / across, shape.height) ||
          !tap_is_inside(tap % shape.width, border % across, shape.width)) {
        continue;
      }
      for (int64_t c = 0; c < shape.outputs; ++c)
        bias[c] += per_tap.data()[tap * shape.outputs + c];
    }
  }
  return table.size() == shape.outputs ? table.reshaped({shape.outputs}) : table;
}

/// Gives a convolution or a pointwise step the layer and the weights that do its work.
void make_pass(FusedStep& step) {
  for (const Tensor& part : {step.epilogue.bias, step.epilogue.scale, step.epilogue.shift}) {
    if (part) step.weights.push_back(part);
  }
  std::vector<WeightSpec> specs;
  specs.reserve(step.weights.size());
  for (const Tensor& weight : step.weights) specs.push_back({.shape = weight.shape()});
  step.layer = std::make_shared<const FusedPass>(
      step.kind == Kind::convolution ? std::optional(step.shape) : std::nullopt,
      step.epilogue.activation, std::move(specs));
}

class Fuser {
 public:
  explicit Fuser(DType type) : type_(type) {}

  /// Adds a node's steps, given those that it reads, and returns the one with its result. If
  /// `widens`, a sigmoid or softmax of the node's is to be float32.
  int add_node(const Node& node, const std::vector<int>& inputs, int readers, bool widens) {
    node_ = &node;
    widens_ = widens;
    const int step = lower(node, inputs);
    steps_[step].ends_node = true;
    readers_[step] = readers;
    return step;
  }

  /// Adds the steps that were not merged into later ones, and returns each one's node.
  std::vector<NodeId> finish(Graph& graph) {
    std::vector<NodeId> ids(steps_.size());
    for (size_t index = 0; index < steps_.size(); ++index) {
      if (readers_[index] == 0) continue;
      FusedStep& step = steps_[index];
      const Node& node = *step.node;
      for (int& input : step.inputs) input = ids[input];
      if (step.kind == Kind::input) {
        ids[index] = graph.add_input(node.name, node.type);
      } else if (step.kind == Kind::further_output) {
        ids[index] = step.inputs[0] + node.output;
      } else {
        if (step.kind != Kind::layer) make_pass(step);
        ids[index] =
            graph.add(step.ends_node ? node.name : fmt::format("{}, step {}", node.name, index),
                      step.layer, step.inputs);
        graph.set_weights(ids[index], std::move(step.weights));
      }
    }
    return ids;
  }

 private:
  int lower(const Node& node, std::vector<int> inputs) {
    const Layer* layer = node.layer.get();
    if (layer == nullptr) return push({.kind = Kind::input});
    if (node.output > 0) return push({.kind = Kind::further_output, .inputs = inputs});
    if ((widens_ && is_a<Softmax>(layer)) || any_wide(inputs)) {
      for (int& input : inputs) input = widen(input);
    }
    const std::vector<Tensor> weights = weights_as_specified(node);
    if (const auto* convolution = dynamic_cast<const Convolution*>(layer)) {
      const int step = convolve(inputs[0], *convolution, weights);
      return end_layer(step, inputs, convolution->options().activation);
    }
    const auto* norm = dynamic_cast<const Norm*>(layer);
    if (norm != nullptr && norm->options().scope == NormScope::batch) {
      const int step = normalise(inputs[0], weights, norm->options().epsilon);
      return end_layer(step, inputs, norm->options().activation);
    }
    if (const auto* activate = dynamic_cast<const Activate*>(layer)) {
      return apply_activation(inputs[0], activate->activation());
    }
    if (is_a<Add>(layer)) return add(inputs[0], inputs[1]);
    if (is_a<Symmetrise>(layer) && is_joinable_triangle(inputs[0])) return join_triangle(inputs[0]);
    return push({.kind = Kind::layer, .inputs = inputs, .weights = weights, .layer = node.layer});
  }

  template <typename Concrete>
  static bool is_a(const Layer* layer) {
    return dynamic_cast<const Concrete*>(layer) != nullptr;
  }

  bool any_wide(const std::vector<int>& inputs) const {
    return std::ranges::any_of(inputs, [&](int input) { return steps_[input].wide; });
  }

  int widen(int input) {
    const std::optional<DType> fixed = steps_[input].node->type.number_type;
    if (steps_[input].wide || (fixed && !is_half(*fixed))) return input;
    return push({.kind = Kind::layer,
                 .inputs = {input},
                 .wide = true,
                 .layer = std::make_shared<const Widen>()});
  }

  int end_layer(int step, const std::vector<int>& inputs, Activation activation) {
    if (inputs.size() > 1) step = add(step, inputs[1]);
    return activation == Activation::identity ? step : apply_activation(step, activation);
  }

  int convolve(int input, const Convolution& layer, const std::vector<Tensor>& weights) {
    FusedStep step{.kind = Kind::convolution,
                   .inputs = {input},
                   .shape = layer.shape(weights[0].dim(2)),
                   .weights = {weights[0]},
                   .epilogue = {.bias = weights[1]}};
    const ConvolutionShape earlier = steps_[input].shape;
    if (is_bare_convolution(input) && earlier.height * earlier.width == 1 &&
        earlier.inputs <= earlier.outputs) {
      const FusedStep mixing = take(input);
      step.epilogue.bias = bias_with_constant_input(step, mixing.epilogue.bias);
      step.weights[0] = through_taps(mixing.weights[0], step.weights[0]);
      step.shape.inputs = earlier.inputs;
      step.inputs = mixing.inputs;
    }
    return push(std::move(step));
  }

  int normalise(int input, const std::vector<Tensor>& weights, float epsilon) {
    const Tensor scale = Tensor::zeros(weights[0].shape());
    const Tensor shift = Tensor::zeros(weights[0].shape());
    for (int64_t c = 0; c < scale.size(); ++c) {
      scale.data()[c] = weights[0].data()[c] / std::sqrt(weights[3].data()[c] + epsilon);
      shift.data()[c] = weights[1].data()[c] - weights[2].data()[c] * scale.data()[c];
    }
    const bool into_weights = is_bare_convolution(input);
    FusedStep step = extend(input, is_private(input));
    Epilogue& epilogue = step.epilogue;
    if (into_weights) {
      step.weights[0] = scaled(step.weights[0], scale, {});
      epilogue.bias = scaled(epilogue.bias, scale, shift);
    } else {
      epilogue.shift = epilogue.scale ? scaled(epilogue.shift, scale, shift) : shift;
      epilogue.scale = epilogue.scale ? scaled(epilogue.scale, scale, {}) : scale;
    }
    return push(std::move(step));
  }

  int add(int first, int second) {
    if (!takes_shortcut(first)) std::swap(first, second);
    FusedStep step = extend(first, takes_shortcut(first));
    step.inputs.push_back(second);
    return push(std::move(step));
  }

  /// Whether a triangle's choices and values are like convolutions of one value, and nothing else
  /// reads any of the three. Only a device with 16-bit activations has the kernel.
  bool is_joinable_triangle(int index) const {
    const FusedStep& step = steps_[index];
    if (!is_half(type_) || readers_[index] != 1 || !is_a<Triangle>(step.layer.get()) ||
        !is_bare_convolution(step.inputs[0]) || !is_bare_convolution(step.inputs[1])) {
      return false;
    }
    const FusedStep& choices = steps_[step.inputs[0]];
    const FusedStep& values = steps_[step.inputs[1]];
    return choices.inputs == values.inputs && choices.shape.dilation == values.shape.dilation &&
           choices.shape.weights() == values.shape.weights() &&
           choices.epilogue.bias.shape() == values.epilogue.bias.shape();
  }

  int join_triangle(int index) {
    const FusedStep triangle = take(index);
    const std::vector<int>& halves = triangle.inputs;
    FusedStep both = take(halves[0]);
    const FusedStep values = take(halves[1]);
    both.shape.outputs *= 2;
    both.weights[0] = side_by_side(both.weights[0], values.weights[0]);
    both.epilogue.bias = side_by_side(both.epilogue.bias, values.epilogue.bias);
    const int joined = push(std::move(both));
    return push({.kind = Kind::layer,
                 .inputs = {joined},
                 .layer = std::make_shared<const SymmetricTriangle>(
                     dynamic_cast<const Triangle&>(*triangle.layer))});
  }

  int apply_activation(int input, Activation activation) {
    if (widens_ && activation == Activation::sigmoid) input = widen(input);
    FusedStep step = extend(input, takes_activation(input));
    step.epilogue.activation = activation;
    return push(std::move(step));
  }

  // An epilogue's stages have a fixed order, so a stage can be filled only if the later ones are
  // empty.
  bool is_private(int index) const {
    const Kind kind = steps_[index].kind;
    return readers_[index] == 1 && (kind == Kind::convolution || kind == Kind::pointwise);
  }
  bool takes_activation(int index) const {
    const Epilogue& epilogue = steps_[index].epilogue;
    return is_private(index) && epilogue.activation == Activation::identity && !epilogue.scale;
  }
  bool takes_shortcut(int index) const {
    return takes_activation(index) && steps_[index].inputs.size() == 1;
  }
  bool is_bare_convolution(int index) const {
    return takes_shortcut(index) && steps_[index].kind == Kind::convolution;
  }

  /// The step `input` itself if it can be merged, or else a new pointwise step that reads it.
  FusedStep extend(int input, bool merge) {
    return merge ? take(input) : FusedStep{.inputs = {input}};
  }

  FusedStep take(int index) {
    readers_[index] = 0;
    return std::exchange(steps_[index], {});
  }

  int push(FusedStep step) {
    step.node = node_;
    step.ends_node = false;
    step.wide = step.wide || any_wide(step.inputs);
    steps_.push_back(std::move(step));
    readers_.push_back(1);
    return static_cast<int>(steps_.size()) - 1;
  }

  DType type_;
  std::vector<FusedStep> steps_;
  std::vector<int> readers_;
  const Node* node_ = nullptr;
  bool widens_ = false;
};

}  // namespace

Graph fuse(const Graph& graph, const std::vector<std::string>& outputs, DType type) {
  graph.require_weights();
  const std::vector<Node>& nodes = graph.nodes();
  const std::vector<bool> needed = graph.needed_for(outputs);
  std::vector<int> readers(nodes.size());
  for (const std::string& name : outputs) ++readers[graph.output(name)];
  std::vector<bool> weights_follow(nodes.size());
  for (int64_t id = std::ssize(nodes) - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    for (const NodeId input : nodes[id].inputs) {
      ++readers[input];
      if (weights_follow[id] || !nodes[id].specs.empty()) weights_follow[input] = true;
    }
  }

  Fuser fuser(type);
  std::vector<int> step_of(nodes.size());
  for (size_t id = 0; id < nodes.size(); ++id) {
    if (!needed[id]) continue;
    std::vector<int> inputs = nodes[id].inputs;
    for (int& input : inputs) input = step_of[input];
    step_of[id] =
        fuser.add_node(nodes[id], inputs, readers[id], is_half(type) && !weights_follow[id]);
  }
  Graph result;
  const std::vector<NodeId> ids = fuser.finish(result);
  for (const std::string& name : outputs)
    result.mark_output(name, ids[step_of[graph.output(name)]]);
  return result;
}

}  // namespace contactnet
