#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <contactnet/layers/graph.hpp>

namespace contactnet {

/// One pass over the activations. Its tensors are on the host.
struct FusedStep {
  enum class Kind { input, convolution, pointwise, layer };

  Kind kind = Kind::pointwise;
  /// Earlier steps. For a convolution or a pointwise step, a second one is the shortcut.
  std::vector<int> inputs;
  int64_t channels = 0;
  /// An input's name.
  std::string name;
  ConvolutionShape shape;
  /// A layer's weights, or a convolution's kernel.
  std::vector<Tensor> weights;
  Epilogue epilogue;
  std::shared_ptr<const Layer> layer;
};

struct FusedGraph {
  std::vector<FusedStep> steps;
  std::map<std::string, int, std::less<>> outputs;
};

/// What a graph computes for these outputs in inference, in as few passes as possible.
FusedGraph fuse(const Graph& graph, const std::vector<std::string>& outputs);

}  // namespace contactnet
