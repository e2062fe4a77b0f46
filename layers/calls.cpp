#include <contactnet/layers/calls.hpp>

#include <fmt/format.h>
#include <utility>

namespace contactnet {

CallSizes size_call(const Context& context, Mode mode, DType type, std::span<const Node> nodes,
                    NodeId id, std::vector<TensorSpec>& values) {
  const Node& node = nodes[id];
  std::vector<ValueType> types = {node.type};
  for (size_t next = id + 1; next < nodes.size() && nodes[next].output > 0; ++next) {
    types.push_back(nodes[next].type);
  }
  LayerShapes call{context, mode};
  std::vector<Shape> shapes;
  for (const NodeId input : node.inputs) {
    call.inputs.push_back(values[input]);
    shapes.push_back(values[input].shape);
  }
  try {
    shapes = node.layer->output_shapes(shapes, types);
  } catch (const InputError& error) {
    throw InputError(fmt::format("layer '{}': {}", node.name, error.what()));
  }
  for (size_t output = 0; output < types.size(); ++output) {
    values[id + output] = {shapes.at(output), types[output].number_type.value_or(type)};
    call.outputs.push_back(values[id + output]);
  }
  Scratch scratch = node.layer->scratch(call);
  return {std::move(call.outputs), std::move(scratch)};
}

TensorSpec input_spec(DType type, const Node& node, const Tensor& value) {
  const auto& [domain, channels, number_type] = node.type;
  const bool fits = value.shape().size() == 4 && value.dim(3) == channels && value.size() > 0 &&
                    (domain == Domain::image || value.dim(1) == node.type.shape(value.dim(2))[1]);
  if (!fits) {
    const char* pixels = domain == Domain::image   ? "H, W"
                         : domain == Domain::pairs ? "L, L"
                                                   : "1, L";
    throw InputError(fmt::format("the network's input '{}' must be [N, {}, {}], but got {}",
                                 node.name, pixels, channels,
                                 value ? to_string(value.shape()) : "nothing"));
  }
  const DType wanted = number_type.value_or(type);
  const auto is_float = [](DType kind) { return kind == DType::float32 || is_half(kind); };
  if (value.type() != wanted && !(is_float(value.type()) && is_float(wanted))) {
    throw InputError(fmt::format("the network's input '{}' must be {}, but got {}", node.name,
                                 to_string(wanted), to_string(value.type())));
  }
  return {value.shape(), wanted};
}

Tensor checked_input(const Context& context, DType type, const Node& node, const Tensor& value) {
  const DType wanted = input_spec(type, node, value).type;
  Tensor held = context.memory().to_device(value);
  if (held.type() != wanted) held = context.network().convert(held, DType::float32);
  return context.network().convert(held, wanted);
}

std::vector<Tensor> weights_as_specified(const Node& node) {
  std::vector<Tensor> weights = node.weights;
  for (size_t index = 0; index < weights.size(); ++index) {
    if (weights[index].type() == node.specs[index].type) continue;
    weights[index] = Tensor::zeros(weights[index].shape());
    make_cpu_backend(1)->pointwise().convert(node.weights[index], weights[index]);
  }
  return weights;
}

}  // namespace contactnet
