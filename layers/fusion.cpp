// Layers are broken into single operations, and each is merged into the step that feeds it when
// nothing else reads that step.

#include <contactnet/layers/fusion.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/normalisation.hpp>
#include <contactnet/layers/pointwise.hpp>

namespace contactnet {
namespace {

using Kind = FusedStep::Kind;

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

/// Each row of `rows`, [R, inputs], through each tap of `kernel`: [height, width, R, outputs].
Tensor through_taps(const Tensor& rows, const Tensor& kernel) {
  const int64_t inputs = kernel.dim(2);
  const int64_t outputs = kernel.dim(3);
  const int64_t count = rows.size() / inputs;
  const int64_t taps = kernel.dim(0) * kernel.dim(1);
  const Context host({.device = "cpu", .threads = 1});
  const Tensor repeated = host.network().repeat(rows.reshaped({1, 1, count, inputs}), taps);
  const Tensor products =
      host.network().multiply(repeated.reshaped({taps, count, inputs}),
                              kernel.reshaped({taps, inputs, outputs}), Transpose::none);
  // A copy, or the context's spare memory would live as long as the result.
  return Tensor::from({kernel.dim(0), kernel.dim(1), count, outputs}, products.values());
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

class Fuser {
 public:
  /// Adds a node's steps, given those that it reads, and returns the one with its result.
  int add_node(const Node& node, const std::vector<int>& inputs, int readers) {
    const int step = lower(node, inputs);
    readers_[step] = readers;
    return step;
  }

  /// The steps that were not merged into later ones.
  FusedGraph finish(FusedGraph result) {
    std::vector<int> position(steps_.size());
    for (size_t index = 0; index < steps_.size(); ++index) {
      if (readers_[index] == 0) continue;
      position[index] = static_cast<int>(result.steps.size());
      for (int& input : steps_[index].inputs) input = position[input];
      result.steps.push_back(std::move(steps_[index]));
    }
    for (auto& [name, step] : result.outputs) step = position[step];
    return result;
  }

 private:
  int lower(const Node& node, const std::vector<int>& inputs) {
    const Layer* layer = node.layer.get();
    if (layer == nullptr)
      return push({.kind = Kind::input, .channels = node.channels, .name = node.name});
    if (const auto* convolution = dynamic_cast<const Convolution*>(layer)) {
      const int step = convolve(inputs[0], *convolution, node.weights);
      return end_layer(step, inputs, convolution->options().activation);
    }
    const auto* norm = dynamic_cast<const Norm*>(layer);
    if (norm != nullptr && norm->options().scope == NormScope::batch) {
      const int step = normalise(inputs[0], node.weights, norm->options().epsilon);
      return end_layer(step, inputs, norm->options().activation);
    }
    if (const auto* activate = dynamic_cast<const Activate*>(layer)) {
      return apply_activation(inputs[0], activate->activation());
    }
    if (dynamic_cast<const Add*>(layer) != nullptr) return add(inputs[0], inputs[1]);
    return push({.kind = Kind::layer,
                 .inputs = inputs,
                 .channels = node.channels,
                 .weights = node.weights,
                 .layer = node.layer});
  }

  int end_layer(int step, const std::vector<int>& inputs, Activation activation) {
    if (inputs.size() > 1) step = add(step, inputs[1]);
    return activation == Activation::identity ? step : apply_activation(step, activation);
  }

  int convolve(int input, const Convolution& layer, const std::vector<Tensor>& weights) {
    FusedStep step{.kind = Kind::convolution,
                   .inputs = {input},
                   .channels = layer.options().outputs,
                   .shape = layer.shape(steps_[input].channels),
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

  int apply_activation(int input, Activation activation) {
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
    return merge ? take(input) : FusedStep{.inputs = {input}, .channels = steps_[input].channels};
  }

  FusedStep take(int index) {
    readers_[index] = 0;
    return std::exchange(steps_[index], {});
  }

  int push(FusedStep step) {
    steps_.push_back(std::move(step));
    readers_.push_back(1);
    return static_cast<int>(steps_.size()) - 1;
  }

  std::vector<FusedStep> steps_;
  std::vector<int> readers_;
};

}  // namespace

FusedGraph fuse(const Graph& graph, const std::vector<std::string>& outputs) {
  graph.require_weights();
  const std::vector<Node>& nodes = graph.nodes();
  const std::vector<bool> needed = graph.needed_for(outputs);
  std::vector<int> readers(nodes.size());
  for (const std::string& name : outputs) ++readers[graph.output(name)];
  for (size_t id = 0; id < nodes.size(); ++id) {
    for (const NodeId input : nodes[id].inputs) readers[input] += needed[id] ? 1 : 0;
  }

  Fuser fuser;
  std::vector<int> step_of(nodes.size());
  for (size_t id = 0; id < nodes.size(); ++id) {
    if (!needed[id]) continue;
    std::vector<int> inputs = nodes[id].inputs;
    for (int& input : inputs) input = step_of[input];
    step_of[id] = fuser.add_node(nodes[id], inputs, readers[id]);
  }
  FusedGraph result;
  for (const std::string& name : outputs) result.outputs[name] = step_of[graph.output(name)];
  return fuser.finish(std::move(result));
}

}  // namespace contactnet
