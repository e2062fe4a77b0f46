// Light convolutions take one pass of our own. The others are cuDNN's plain one followed by our
// epilogue, since its precompiled fusions have no ELU and no bias for borders. Their channels are
// padded with zeros on the way in, and the epilogue drops the padding.

#include <cstdint>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cuda/network/filters.hpp>
#include <contactnet/kernels/cuda/network/fused_convolution.hpp>
#include <contactnet/kernels/cuda/network/kernels.hpp>

namespace contactnet::cuda {
namespace {

ConvolutionProblem problem_of(ConvolutionPass pass, const ConvolutionShape& shape,
                              const TensorSpec& input) {
  const Shape filter = cudnn_filter_shape(shape);
  const auto with_channels = [&](int64_t channels) {
    return Shape{input.shape[0], input.shape[1], input.shape[2], channels};
  };
  return {
      pass, input.type, shape.dilation, with_channels(filter[3]), filter, with_channels(filter[0])};
}

bool changes_nothing(const Epilogue& epilogue) {
  return !epilogue.bias && !epilogue.shortcut && !epilogue.scale &&
         epilogue.activation == Activation::identity;
}

/// A graph could outlive the cuDNN plan that holds its code.
void refuse_recording(const Gpu& gpu) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(gpu.stream(), &status), "describe its stream");
  if (status != cudaStreamCaptureStatusNone) throw Error("cuDNN's convolutions are not recorded");
}

/// The activations, or a copy of them with that shape on cuDNN's boundary. The copy goes in `room`,
/// unless that is absent.
Tensor padded(Gpu& gpu, const Tensor& input, const Shape& shape, Tensor room = {}) {
  const auto address = reinterpret_cast<uintptr_t>(input.data<void>());
  if (input.shape() == shape && address % CudnnPlan::alignment == 0) return input;
  if (!room) room = gpu.memory().empty(shape, input.type());
  gpu.memory().clear(room);
  GpuLayout(gpu).copy_channels(input, 0, room, 0, input.dim(3));
  return room;
}

}  // namespace

GpuConvolution::~GpuConvolution() {
  cudaSetDevice(gpu_.ordinal());
  cudaDeviceSynchronize();
}

Filter GpuConvolution::prepare_filter(const ConvolutionShape& shape, const Tensor& weights,
                                      FilterUse use, DType type) {
  return pack_filter(gpu_, shape, weights, use, type);
}

int64_t GpuConvolution::convolve_workspace(const ConvolutionShape& shape, const TensorSpec& input) {
  if (suits_fused_convolution(shape, input.type)) return 0;
  const ConvolutionProblem problem = problem_of(ConvolutionPass::forward, shape, input);
  // A job that is far too large is only being sized, and cuDNN may have no plan for it.
  if (input.bytes() > gpu_.total_bytes()) return input.bytes();
  int64_t bytes = Workspace::bytes_for(plan_for(problem).workspace());
  if (problem.input[3] != shape.inputs) bytes += Workspace::bytes_for({problem.input, input.type});
  if (problem.output[3] != shape.outputs)
    bytes += Workspace::bytes_for({problem.output, input.type});
  return bytes;
}

void GpuConvolution::convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue,
                              const Tensor& result, Workspace workspace) {
  const auto& [shape, packed] = filter;
  if (input.type() != packed.type()) throw Error("the filter was prepared for another type");
  if (suits_fused_convolution(shape, input.type())) {
    return fused_convolution(gpu_, input, filter, epilogue, result);
  }
  refuse_recording(gpu_);
  const ConvolutionProblem problem = problem_of(ConvolutionPass::forward, shape, input.spec());
  const auto room_for = [&](const Tensor& tensor, const Shape& wanted) {
    return tensor.shape() == wanted ? Tensor() : workspace.take({wanted, input.type()});
  };
  const Tensor source = padded(gpu_, input, problem.input, room_for(input, problem.input));
  const Tensor sums = room_for(result, problem.output);
  const CudnnPlan& plan = plan_for(problem);
  plan.run(gpu_.cudnn(), source, packed, sums ? sums : result, workspace.take(plan.workspace()));
  if (sums || !changes_nothing(epilogue)) {
    finish(gpu_, sums ? sums : result, {}, epilogue, shape, result);
  }
}

void GpuConvolution::add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                                         const Tensor& output_gradient, const Tensor& total) {
  const ConvolutionProblem problem =
      problem_of(ConvolutionPass::filter_gradient, shape, input.spec());
  const Tensor packed = gpu_.memory().empty(problem.filter, input.type());
  const CudnnPlan& plan = plan_for(problem);
  plan.run(gpu_.cudnn(), padded(gpu_, input, problem.input), packed,
           padded(gpu_, output_gradient, problem.output),
           gpu_.memory().empty_like(plan.workspace()));
  add_cudnn_filter(gpu_, shape, packed, total);
}

const CudnnPlan& GpuConvolution::plan_for(const ConvolutionProblem& problem) {
  // A network needs a few dozen plans for each length, so starting afresh is rare and cheap.
  constexpr size_t most_plans = 512;
  if (const auto found = plans_.find(problem); found != plans_.end()) return found->second;
  if (plans_.size() == most_plans) {
    gpu_.synchronise();
    plans_.clear();
  }
  return plans_.try_emplace(problem, gpu_.cudnn(), problem, gpu_.memory().available() / 4)
      .first->second;
}

}  // namespace contactnet::cuda
