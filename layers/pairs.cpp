#include <contactnet/layers/pairs.hpp>

#include <contactnet/layers/checks.hpp>

namespace contactnet {
namespace {

/// [N, 1, L, C] as [N, L, C], and [N, L, L, 1] as [N, L, L].
Tensor residue_matrices(const Tensor& sequences) {
  return sequences.reshaped({sequences.dim(0), sequences.dim(2), sequences.dim(3)});
}
Tensor edge_matrices(const Tensor& edges) {
  return edges.reshaped({edges.dim(0), edges.dim(1), edges.dim(2)});
}

/// [N, L, L, C] as a matrix for each channel, [N C, L, L].
Tensor to_planes(NetworkKernels& kernels, const Tensor& pairs) {
  const int64_t length = pairs.dim(1);
  return kernels.transpose(pairs.reshaped({pairs.dim(0), length * length, pairs.dim(3)}))
      .reshaped({pairs.dim(0) * pairs.dim(3), length, length});
}
Tensor from_planes(NetworkKernels& kernels, const Tensor& planes, const Shape& shape) {
  return kernels.transpose(planes.reshaped({shape[0], shape[3], shape[1] * shape[2]}))
      .reshaped(shape);
}

void require_pairs(const Tensor& input) {
  require_shape(input, {input.dim(0), input.dim(2), input.dim(2), input.dim(3)});
}

void require_sequence(const Tensor& input) {
  require_shape(input, {input.dim(0), 1, input.dim(2), input.dim(3)});
}

}  // namespace

int64_t OuterSum::output_channels(std::span<const int64_t> inputs) const {
  const int64_t channels = require_inputs(inputs, 1, 1);
  require_channels(channels, channels + channels % 2);
  return channels / 2;
}

Tensor OuterSum::forward(LayerCall& call) const {
  require_sequence(call.inputs[0]);
  return call.context.network().outer_sum(call.inputs[0]);
}

void OuterSum::backward(const LayerCall& call, const LayerGradients& gradients) const {
  gradients.inputs[0]->add(call.context,
                           call.context.network().outer_sum_gradient(gradients.output));
}

int64_t Symmetrise::output_channels(std::span<const int64_t> inputs) const {
  return require_inputs(inputs, 1, 1);
}

Tensor Symmetrise::forward(LayerCall& call) const {
  require_pairs(call.inputs[0]);
  return call.context.network().symmetrise(call.inputs[0]);
}

void Symmetrise::backward(const LayerCall& call, const LayerGradients& gradients) const {
  gradients.inputs[0]->add(call.context, call.context.network().symmetrise(gradients.output));
}

int64_t Propagate::output_channels(std::span<const int64_t> inputs) const {
  require_inputs(inputs, 2, 2);
  require_channels(inputs[1], 1);
  return inputs[0];
}

Tensor Propagate::forward(LayerCall& call) const {
  const Tensor& features = call.inputs[0];
  require_sequence(features);
  require_shape(call.inputs[1], {features.dim(0), features.dim(2), features.dim(2), 1});
  return call.context.network()
      .multiply(edge_matrices(call.inputs[1]), residue_matrices(features), Transpose::none)
      .reshaped(features.shape());
}

void Propagate::backward(const LayerCall& call, const LayerGradients& gradients) const {
  NetworkKernels& kernels = call.context.network();
  const Tensor& features = call.inputs[0];
  const Tensor& edges = call.inputs[1];
  const Tensor gradient = residue_matrices(gradients.output);
  if (gradients.inputs[0]->wanted) {
    const Tensor part = kernels.multiply(edge_matrices(edges), gradient, Transpose::left);
    gradients.inputs[0]->add(call.context, part.reshaped(features.shape()));
  }
  if (gradients.inputs[1]->wanted) {
    const Tensor part = kernels.multiply(gradient, residue_matrices(features), Transpose::right);
    gradients.inputs[1]->add(call.context, part.reshaped(edges.shape()));
  }
}

int64_t Triangle::output_channels(std::span<const int64_t> inputs) const {
  require_inputs(inputs, 2, 2);
  require_channels(inputs[1], inputs[0]);
  return inputs[0];
}

Tensor Triangle::forward(LayerCall& call) const {
  NetworkKernels& kernels = call.context.network();
  const Shape& shape = call.inputs[0].shape();
  require_pairs(call.inputs[0]);
  require_shape(call.inputs[1], shape);
  const Tensor shares = kernels.softmax(to_planes(kernels, call.inputs[0]));
  const Tensor values = to_planes(kernels, call.inputs[1]);
  if (call.mode == Mode::training) call.saved = {shares, values};
  return from_planes(kernels, kernels.multiply(shares, values, Transpose::none), shape);
}

void Triangle::backward(const LayerCall& call, const LayerGradients& gradients) const {
  NetworkKernels& kernels = call.context.network();
  const Shape& shape = gradients.output.shape();
  const Tensor& shares = call.saved[0];
  const Tensor gradient = to_planes(kernels, gradients.output);
  const Tensor of_choices =
      kernels.softmax_gradient(shares, kernels.multiply(gradient, call.saved[1], Transpose::right));
  gradients.inputs[0]->add(call.context, from_planes(kernels, of_choices, shape));
  const Tensor of_values = kernels.multiply(shares, gradient, Transpose::left);
  gradients.inputs[1]->add(call.context, from_planes(kernels, of_values, shape));
}

}  // namespace contactnet
