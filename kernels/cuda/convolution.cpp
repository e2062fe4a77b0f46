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

int64_t padded(int64_t channels) {
  constexpr int64_t multiple = 8;
  return round_up(channels, multiple);
}

Shape packed_shape(const ConvolutionShape& shape) {
  return {padded(shape.outputs), shape.height, shape.width, padded(shape.inputs)};
}

TensorSpec with_channels(TensorSpec activations, int64_t channels) {
  activations.shape.back() = channels;
  return activations;
}

ConvolutionProblem problem_of(ConvolutionPass pass, const ConvolutionShape& shape,
                              const TensorSpec& input) {
  return {pass,
          input.type,
          shape.dilation,
          with_channels(input, padded(shape.inputs)).shape,
          packed_shape(shape),
          with_channels(input, padded(shape.outputs)).shape};
}

bool is_aligned(const Tensor& tensor) {
  return reinterpret_cast<uintptr_t>(tensor.data<void>()) % ConvolutionPlans::alignment == 0;
}

bool changes_nothing(const Epilogue& epilogue) {
  return !epilogue.bias && !epilogue.shortcut && !epilogue.scale &&
         epilogue.activation == Activation::identity;
}

}  // namespace

Filter GpuConvolution::prepare_filter(const ConvolutionShape& shape, const Tensor& weights,
                                      FilterUse use, DType type) {
  Filter filter{shape};
  if (use == FilterUse::input_gradient) std::swap(filter.shape.inputs, filter.shape.outputs);
  filter.packed = gpu_.memory().empty(packed_shape(filter.shape), type);
  pack_filter(shape, weights, use, filter.packed);
  return filter;
}

int64_t GpuConvolution::convolve_workspace(const ConvolutionShape& shape, const TensorSpec& input) {
  const ConvolutionProblem problem = problem_of(ConvolutionPass::forward, shape, input);
  int64_t bytes = Workspace::bytes_for(plans_.workspace(problem));
  for (const int64_t channels : {shape.inputs, shape.outputs}) {
    if (padded(channels) == channels) continue;
    bytes += Workspace::bytes_for(with_channels(input, padded(channels)));
  }
  return bytes;
}

void GpuConvolution::convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue,
                              const Tensor& result, Workspace workspace) {
  const auto& [shape, packed] = filter;
  if (input.type() != packed.type()) throw Error("the filter was prepared for another type");
  const auto padded_room = [&](int64_t channels) {
    if (padded(channels) == channels) return Tensor();
    return workspace.take(with_channels(input.spec(), padded(channels)));
  };
  const Tensor source = pad_channels(input, packed.dim(3), padded_room(shape.inputs));
  const Tensor sums = padded_room(shape.outputs);
  const ConvolutionProblem problem = problem_of(ConvolutionPass::forward, shape, input.spec());
  plans_.run(problem, source, packed, sums ? sums : result,
             workspace.take(plans_.workspace(problem)));
  if (sums || !changes_nothing(epilogue))
    finish(gpu_, sums ? sums : result, {}, epilogue, shape, result);
}

void GpuConvolution::add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                                         const Tensor& output_gradient, const Tensor& total) {
  const Tensor packed = gpu_.memory().empty(packed_shape(shape), input.type());
  const ConvolutionProblem problem =
      problem_of(ConvolutionPass::filter_gradient, shape, input.spec());
  plans_.run(problem, pad_channels(input, packed.dim(3)), packed,
             pad_channels(output_gradient, packed.dim(0)),
             gpu_.memory().empty_like(plans_.workspace(problem)));
  add_packed_filter(shape, packed, total);
}

Tensor GpuConvolution::pad_channels(const Tensor& input, int64_t channels, Tensor room) {
  if (input.dim(3) == channels && is_aligned(input)) return input;
  if (!room) room = gpu_.memory().empty_like(with_channels(input.spec(), channels));
  gpu_.memory().clear(room);
  GpuLayout(gpu_).copy_channels(input, 0, room, 0, input.dim(3));
  return room;
}

}  // namespace contactnet::cuda
