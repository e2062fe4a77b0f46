// A convolution is cuDNN's plain one followed by our own epilogue, since cuDNN's precompiled
// fusions have no ELU. Its tensor-core engines want channels in multiples of 8, so other counts
// (1, 2, 441) are padded with zeros on the way in, and the epilogue drops the padding.

#include <cstdint>
#include <utility>

#include <contactnet/core/error.hpp>
#include <contactnet/core/numbers.hpp>
#include <contactnet/kernels/cuda/network.hpp>

namespace contactnet::cuda {
namespace {

struct GpuFilter final : Filter {
  /// Of the convolution that it performs.
  ConvolutionShape shape;
  Tensor packed;
};

int64_t padded(int64_t channels) {
  constexpr int64_t multiple = 8;
  return round_up(channels, multiple);
}

Shape packed_shape(const ConvolutionShape& shape) {
  return {padded(shape.outputs), shape.height, shape.width, padded(shape.inputs)};
}

Shape with_channels(const Tensor& activations, int64_t channels) {
  return {activations.dim(0), activations.dim(1), activations.dim(2), channels};
}

bool changes_nothing(const Epilogue& epilogue) {
  return !epilogue.bias && !epilogue.shortcut && !epilogue.scale &&
         epilogue.activation == Activation::identity;
}

}  // namespace

std::unique_ptr<Filter> GpuNetworkKernels::prepare_filter(const ConvolutionShape& shape,
                                                          const Tensor& weights, FilterUse use,
                                                          DType type) {
  auto filter = std::make_unique<GpuFilter>();
  filter->shape = shape;
  if (use == FilterUse::input_gradient) std::swap(filter->shape.inputs, filter->shape.outputs);
  filter->packed = gpu_.memory().empty(packed_shape(filter->shape), type);
  pack_filter(shape, weights, use, filter->packed);
  return filter;
}

Tensor GpuNetworkKernels::convolve(const Tensor& input, const Filter& filter,
                                   const Epilogue& epilogue) {
  const auto& [shape, packed] = static_cast<const GpuFilter&>(filter);
  if (input.type() != packed.type()) throw Error("the filter was prepared for another type");
  const Tensor sums = gpu_.memory().empty(with_channels(input, packed.dim(0)), input.type());
  plans_.run(ConvolutionPass::forward, shape.dilation, pad_channels(input, packed.dim(3)), packed,
             sums);

  const bool in_place = shape.outputs == packed.dim(0);
  Tensor output =
      in_place ? sums : gpu_.memory().empty(with_channels(input, shape.outputs), input.type());
  if (!in_place || !changes_nothing(epilogue)) finish(sums, {}, epilogue, shape, output);
  return output;
}

void GpuNetworkKernels::add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                                            const Tensor& output_gradient, const Tensor& total) {
  const Tensor packed = gpu_.memory().empty(packed_shape(shape), input.type());
  plans_.run(ConvolutionPass::filter_gradient, shape.dilation, pad_channels(input, packed.dim(3)),
             packed, pad_channels(output_gradient, packed.dim(0)));
  add_packed_filter(shape, packed, total);
}

Tensor GpuNetworkKernels::pad_channels(const Tensor& input, int64_t channels) {
  const auto address = reinterpret_cast<uintptr_t>(input.data<void>());
  if (input.dim(3) == channels && address % ConvolutionPlans::alignment == 0) return input;
  Tensor result = gpu_.memory().zeros(with_channels(input, channels), input.type());
  copy_channels(input, 0, result, 0, input.dim(3));
  return result;
}

}  // namespace contactnet::cuda
