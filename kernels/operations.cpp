#include <contactnet/kernels/operations.hpp>

namespace contactnet {

Tensor Operations::convert(const Tensor& input, DType type) const {
  if (input.type() == type) return input;
  Tensor result = backend_.memory().empty(input.shape(), type);
  backend_.pointwise().convert(input, result);
  return result;
}

Tensor Operations::apply(const Tensor& input, const Epilogue& epilogue) const {
  Tensor result = backend_.memory().empty_like(input.spec());
  backend_.pointwise().apply(input, epilogue, result);
  return result;
}

Tensor Operations::activation_gradient(Activation activation, const Tensor& at,
                                       const Tensor& output_gradient) const {
  Tensor result = backend_.memory().empty_like(at.spec());
  backend_.pointwise().activation_gradient(activation, at, output_gradient, result);
  return result;
}

Tensor Operations::convolve(const Tensor& input, const Filter& filter,
                            const Epilogue& epilogue) const {
  Memory& memory = backend_.memory();
  ConvolutionKernels& kernels = backend_.convolution();
  const Workspace workspace(
      memory.empty({kernels.convolve_workspace(filter.shape, input.spec())}, DType::uint8));
  Tensor result =
      memory.empty({input.dim(0), input.dim(1), input.dim(2), filter.shape.outputs}, input.type());
  kernels.convolve(input, filter, epilogue, result, workspace);
  return result;
}

Tensor Operations::symmetrise(const Tensor& input) const {
  Tensor result = backend_.memory().empty_like(input.spec());
  backend_.layout().symmetrise(input, result);
  return result;
}

Tensor Operations::transpose(const Tensor& input) const {
  Tensor result = backend_.memory().empty({input.dim(0), input.dim(2), input.dim(1)}, input.type());
  backend_.layout().transpose(input, result);
  return result;
}

Tensor Operations::multiply(const Tensor& left, const Tensor& right, Transpose transpose) const {
  const auto operand = [&](const Tensor& tensor, Transpose side) {
    return transpose == side ? Matrices::of(tensor).transposed() : Matrices::of(tensor);
  };
  const Matrices first = operand(left, Transpose::left);
  const Matrices second = operand(right, Transpose::right);
  Tensor result = backend_.memory().empty({first.count, first.rows, second.columns}, left.type());
  backend_.product().multiply(first, second, Matrices::of(result), {});
  return result;
}

Tensor Operations::add_loss(Loss loss, const Tensor& logits, const Tensor& targets,
                            const Tensor& weights, const Tensor& total) const {
  Tensor gradient = backend_.memory().empty(logits.shape());
  backend_.training().add_loss(loss, logits, targets, weights, total, gradient);
  return gradient;
}

}  // namespace contactnet
