#pragma once

#include <functional>

#include <contactnet/layers/layer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

// What the layers that end in activation(... + shortcut) share. The shortcut is an optional second
// input.

/// Adds a last tensor for the activation's input, if backward will need that.
Scratch with_epilogue_scratch(Scratch scratch, Activation activation, const LayerShapes& shapes);

/// Fills the call's output through kernel(epilogue, result), with the shortcut put in.
void forward_with_epilogue(const LayerCall& call, Epilogue epilogue,
                           const std::function<void(const Epilogue&, const Tensor&)>& kernel);

/// Passes the gradient to the shortcut, and returns the gradient of what came before. Adds its
/// sums to `bias_total`, if that is present.
Tensor backward_through_epilogue(Activation activation, const LayerCall& call,
                                 const LayerGradients& gradients, const Tensor& bias_total = {});

}  // namespace contactnet
