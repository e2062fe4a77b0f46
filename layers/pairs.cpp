#include <contactnet/layers/pairs.hpp>

#include <cmath>
#include <string>

#include <contactnet/layers/checks.hpp>

namespace contactnet {
namespace {

/// [N, L, L, 1] as N square matrices.
Matrices squares(const Tensor& edges) {
  return Matrices::of(edges, edges.dim(1), edges.dim(2));
}

/// Each `length` values as a matrix of one row.
Matrices rows(const Tensor& tensor, int64_t length) {
  return Matrices::of(tensor, 1, length);
}

/// Adds left * right, in the input's own shape, to that input's gradient.
void add_product(const LayerCall& call, const LayerGradients& gradients, size_t input,
                 const Matrices& left, const Matrices& right) {
  if (!gradients.inputs[input]->wanted) return;
  const Tensor part = call.context.memory().empty_like(call.inputs[input].spec());
  call.context.kernels().product().multiply(left, right,
                                            Matrices::of(part, left.rows, right.columns), {});
  gradients.inputs[input]->add(call.context, part);
}

/// [N, L, L, C] as a matrix for each channel, [N, C, L, L].
TensorSpec planes_of(const TensorSpec& pairs) {
  return {{pairs.shape[0], pairs.shape[3], pairs.shape[1], pairs.shape[2]}, pairs.type};
}
void to_planes(Backend& kernels, const Tensor& pairs, const Tensor& planes) {
  kernels.layout().transpose(
      pairs.reshaped({pairs.dim(0), pairs.dim(1) * pairs.dim(2), pairs.dim(3)}), planes);
}
void from_planes(Backend& kernels, const Tensor& planes, const Tensor& pairs) {
  kernels.layout().transpose(
      planes.reshaped({planes.dim(0), planes.dim(1), planes.dim(2) * planes.dim(3)}), pairs);
}

}  // namespace

std::vector<ValueType> OuterSum::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 1, 1);
  require_channels(input.channels, input.channels + input.channels % 2);
  return {{Domain::pairs, input.channels / 2, input.number_type}};
}

void OuterSum::forward(const LayerCall& call) const {
  call.context.kernels().layout().outer_sum(call.inputs[0], call.outputs[0]);
}

void OuterSum::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Tensor part = call.context.memory().empty_like(call.inputs[0].spec());
  call.context.kernels().layout().outer_sum_gradient(gradients.outputs[0], part);
  gradients.inputs[0]->add(call.context, part);
}

std::vector<ValueType> Symmetrise::outputs(std::span<const ValueType> inputs) const {
  return {require_inputs(inputs, 1, 1)};
}

void Symmetrise::forward(const LayerCall& call) const {
  call.context.kernels().layout().symmetrise(call.inputs[0], call.outputs[0]);
}

void Symmetrise::backward(const LayerCall& call, const LayerGradients& gradients) const {
  gradients.inputs[0]->add(call.context, call.context.network().symmetrise(gradients.outputs[0]));
}

std::vector<ValueType> Propagate::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 2, 2);
  require_channels(inputs[1].channels, 1);
  return {input};
}

void Propagate::forward(const LayerCall& call) const {
  call.context.kernels().product().multiply(squares(call.inputs[1]), Matrices::of(call.inputs[0]),
                                            Matrices::of(call.outputs[0]), {});
}

void Propagate::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Matrices gradient = Matrices::of(gradients.outputs[0]);
  add_product(call, gradients, 0, squares(call.inputs[1]).transposed(), gradient);
  add_product(call, gradients, 1, gradient, Matrices::of(call.inputs[0]).transposed());
}

std::vector<ValueType> Gather::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 2, 2);
  require_channels(inputs[1].channels, 1);
  return {{Domain::residues, input.channels, input.number_type}};
}

void Gather::forward(const LayerCall& call) const {
  const Tensor& pairs = call.inputs[0];
  call.context.kernels().product().multiply(rows(call.inputs[1], pairs.dim(2)), Matrices::of(pairs),
                                            rows(call.outputs[0], pairs.dim(3)), {});
}

void Gather::backward(const LayerCall& call, const LayerGradients& gradients) const {
  const Tensor& pairs = call.inputs[0];
  const Matrices gradient = rows(gradients.outputs[0], pairs.dim(3));
  add_product(call, gradients, 0, rows(call.inputs[1], pairs.dim(2)).transposed(), gradient);
  add_product(call, gradients, 1, Matrices::of(pairs), gradient.transposed());
}

Triangle::Triangle(int64_t plain_length) : plain_length_(plain_length) {
  if (plain_length < 0 || plain_length == 1)
    throw InputError("a triangle's plain length must be 0, or at least 2");
}

float Triangle::sharpness(int64_t length) const {
  if (plain_length_ == 0 || length <= plain_length_) return 1;
  return static_cast<float>(std::log(length) / std::log(plain_length_));
}

LayerSettings Triangle::settings() const {
  if (plain_length_ == 0) return {};
  return {{"plain_length", std::to_string(plain_length_)}};
}

Triangle Triangle::read(const LayerSettings& settings) {
  return Triangle(settings.empty() ? 0 : number_setting<int64_t>(settings, "plain_length"));
}

std::vector<ValueType> Triangle::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 2, 2);
  require_channels(inputs[1].channels, input.channels);
  return {input};
}

Scratch Triangle::scratch(const LayerShapes& shapes) const {
  const TensorSpec planes = planes_of(shapes.inputs[0]);
  return {{planes, planes, planes}};
}

void Triangle::forward(const LayerCall& call) const {
  Backend& kernels = call.context.kernels();
  const Tensor& shares = call.scratch[0];
  const Tensor& values = call.scratch[1];
  const Tensor& products = call.scratch[2];
  to_planes(kernels, call.inputs[0], shares);
  kernels.normalisation().softmax(shares, sharpness(shares.dim(-1)), shares);
  to_planes(kernels, call.inputs[1], values);
  kernels.product().multiply(Matrices::of(shares), Matrices::of(values), Matrices::of(products),
                             {});
  from_planes(kernels, products, call.outputs[0]);
}

void Triangle::backward(const LayerCall& call, const LayerGradients& gradients) const {
  Backend& kernels = call.context.kernels();
  const Tensor& shares = call.scratch[0];
  const Tensor& products = call.scratch[2];
  const auto pass_on = [&](size_t input) {
    const Tensor part = kernels.memory().empty_like(call.inputs[input].spec());
    from_planes(kernels, products, part);
    gradients.inputs[input]->add(call.context, part);
  };
  const Matrices gradient = Matrices::of(kernels.memory().empty_like(shares.spec()));
  to_planes(kernels, gradients.outputs[0], gradient.tensor);
  kernels.product().multiply(gradient, Matrices::of(call.scratch[1]).transposed(),
                             Matrices::of(products), {});
  kernels.normalisation().softmax_gradient(shares, products, sharpness(shares.dim(-1)), products);
  pass_on(0);
  kernels.product().multiply(Matrices::of(shares).transposed(), gradient, Matrices::of(products),
                             {});
  pass_on(1);
}

}  // namespace contactnet
