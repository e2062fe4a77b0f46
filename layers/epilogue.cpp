#include <contactnet/layers/epilogue.hpp>

#include <utility>

namespace contactnet {
namespace {

bool keeps_input(Activation activation, Mode mode) {
  return mode == Mode::training && slope_reads_input(activation);
}

}  // namespace

Scratch with_epilogue_scratch(Scratch scratch, Activation activation, const LayerShapes& shapes) {
  if (keeps_input(activation, shapes.mode)) scratch.tensors.push_back(shapes.outputs[0]);
  return scratch;
}

void forward_with_epilogue(const LayerCall& call, Epilogue epilogue,
                           const std::function<void(const Epilogue&, const Tensor&)>& kernel) {
  if (call.inputs.size() > 1) epilogue.shortcut = call.inputs[1];
  if (!keeps_input(epilogue.activation, call.mode)) return kernel(epilogue, call.outputs[0]);
  kernel(
      {.bias = std::exchange(epilogue.bias, {}), .shortcut = std::exchange(epilogue.shortcut, {})},
      call.scratch.back());
  call.context.kernels().pointwise().apply(call.scratch.back(), epilogue, call.outputs[0]);
}

Tensor backward_through_epilogue(Activation activation, const LayerCall& call,
                                 const LayerGradients& gradients, const Tensor& bias_total) {
  PointwiseKernels& kernels = call.context.kernels().pointwise();
  const Tensor& given = gradients.outputs[0];
  const bool in_place = activation == Activation::identity || given.is_sole_owner();
  Tensor gradient = in_place ? given : call.context.memory().empty_like(given.spec());
  const Tensor& at = slope_reads_input(activation) ? call.scratch.back() : call.outputs[0];
  if (activation == Activation::identity) {
    if (bias_total) kernels.add_channel_sums(given, bias_total);
  } else if (bias_total) {
    kernels.activation_gradient_with_sums(activation, at, given, gradient, bias_total);
  } else {
    kernels.activation_gradient(activation, at, given, gradient);
  }
  if (gradients.inputs.size() > 1) gradients.inputs[1]->add(call.context, gradient);
  return gradient;
}

}  // namespace contactnet
