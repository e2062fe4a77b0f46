#include <contactnet/layers/fused.hpp>

#include <memory>

namespace contactnet {
namespace {

struct PreparedPass final : Prepared {
  Filter filter;
  Epilogue epilogue;
};

TriangleKernels& triangle_kernels(const Context& context) {
  TriangleKernels* kernels = context.kernels().triangle();
  if (kernels == nullptr) throw Error("16-bit activations need a GPU");
  return *kernels;
}

}  // namespace

std::vector<ValueType> FusedPass::outputs(std::span<const ValueType> inputs) const {
  return {convolution_ ? inputs[0].with_channels(convolution_->outputs) : inputs[0]};
}

std::unique_ptr<Prepared> FusedPass::prepare(const Context& context,
                                             std::span<const Tensor> weights, DType type) const {
  auto weight = weights.begin();
  const auto next = [&] { return context.memory().to_device(*weight++); };
  auto prepared = std::make_unique<PreparedPass>();
  prepared->epilogue.activation = activation_;
  if (convolution_) {
    prepared->filter = context.kernels().convolution().prepare_filter(*convolution_, next(),
                                                                      FilterUse::forward, type);
    prepared->epilogue.bias = next();
  }
  if (weight != weights.end()) {
    prepared->epilogue.scale = next();
    prepared->epilogue.shift = next();
  }
  return prepared;
}

Scratch FusedPass::scratch(const LayerShapes& shapes) const {
  if (!convolution_) return {};
  ConvolutionKernels& kernels = shapes.context.kernels().convolution();
  return {.workspace_bytes = kernels.convolve_workspace(*convolution_, shapes.inputs[0])};
}

void FusedPass::forward(const LayerCall& call) const {
  const auto& prepared = dynamic_cast<const PreparedPass&>(*call.prepared);
  Backend& kernels = call.context.kernels();
  Epilogue epilogue = prepared.epilogue;
  if (call.inputs.size() > 1) epilogue.shortcut = call.inputs[1];
  if (!convolution_) return kernels.pointwise().apply(call.inputs[0], epilogue, call.outputs[0]);
  kernels.convolution().convolve(call.inputs[0], prepared.filter, epilogue, call.outputs[0],
                                 call.workspace);
}

std::vector<ValueType> SymmetricTriangle::outputs(std::span<const ValueType> inputs) const {
  return {inputs[0].with_channels(inputs[0].channels / 2)};
}

Scratch SymmetricTriangle::scratch(const LayerShapes& shapes) const {
  return {.workspace_bytes = triangle_kernels(shapes.context).workspace(shapes.inputs[0])};
}

void SymmetricTriangle::forward(const LayerCall& call) const {
  triangle_kernels(call.context)
      .symmetric_triangle(call.inputs[0], triangle_.sharpness(call.inputs[0].dim(1)),
                          call.outputs[0], call.workspace);
}

std::vector<ValueType> Widen::outputs(std::span<const ValueType> inputs) const {
  return {{inputs[0].domain, inputs[0].channels, DType::float32}};
}

void Widen::forward(const LayerCall& call) const {
  call.context.kernels().pointwise().convert(call.inputs[0], call.outputs[0]);
}

}  // namespace contactnet
