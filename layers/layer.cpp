#include <contactnet/layers/layer.hpp>

namespace contactnet {

Tensor backward_through_epilogue(Activation activation, const LayerCall& call,
                                 const LayerGradients& gradients) {
  Tensor gradient = gradients.output;
  if (activation != Activation::identity) {
    gradient = call.context.network().activation_gradient(activation, call.output, gradient);
  }
  if (gradients.inputs.size() > 1) gradients.inputs[1]->add(call.context, gradient);
  return gradient;
}

}  // namespace contactnet
