#pragma once

#include <span>
#include <vector>

#include <contactnet/layers/graph.hpp>

namespace contactnet {

// What Network and Plan share. `type` is the one that they compute in.

/// The memory that one use of a layer writes.
struct CallSizes {
  std::vector<TensorSpec> outputs;
  Scratch scratch;
};

/// For the layer whose first output is `id`. `values` has an entry for each node, and gains those
/// of the outputs. Throws InputError, naming the layer, if its inputs do not fit together.
CallSizes size_call(const Context& context, Mode mode, DType type, std::span<const Node> nodes,
                    NodeId id, std::vector<TensorSpec>& values);

/// What an input node's value will be held as. Throws InputError if it does not suit the node.
TensorSpec input_spec(DType type, const Node& node, const Tensor& value);
/// That value on the device.
Tensor checked_input(const Context& context, DType type, const Node& node, const Tensor& value);

/// A node's weights in the types of its specs, on the host.
std::vector<Tensor> weights_as_specified(const Node& node);

}  // namespace contactnet
