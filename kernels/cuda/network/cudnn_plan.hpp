#pragma once

#include <compare>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/cuda/network/descriptor.hpp>

namespace contactnet::cuda {

/// `forward` writes the output; `filter_gradient` takes the output's gradient in its place, and
/// writes the filter's.
enum class ConvolutionPass { forward, filter_gradient };

/// All that a cuDNN plan depends on.
struct ConvolutionProblem {
  ConvolutionPass pass = ConvolutionPass::forward;
  DType type = DType::float32;
  int64_t dilation = 1;
  /// [N, H, W, inputs], [outputs, height, width, inputs] and [N, H, W, outputs].
  Shape input;
  Shape filter;
  Shape output;

  auto operator<=>(const ConvolutionProblem&) const = default;
};

/// One convolution through cuDNN's graph API, by the first accurate engine of its heuristic.
class CudnnPlan {
 public:
  /// The boundary that tensors must start on.
  static constexpr int64_t alignment = 16;

  /// Throws Error, with cuDNN's reason, if no engine will do.
  CudnnPlan(cudnnHandle_t cudnn, const ConvolutionProblem& problem, int64_t most_workspace);

  const TensorSpec& workspace() const { return workspace_; }
  bool uses_tensor_cores() const { return uses_tensor_cores_; }

  /// The tensors have the problem's type and shapes.
  void run(cudnnHandle_t cudnn, const Tensor& input, const Tensor& filter, const Tensor& output,
           const Tensor& workspace) const;

 private:
  const Descriptor& describe_tensor(int64_t id, const Shape& shape, DType type);
  const Descriptor& describe_convolution(const ConvolutionProblem& problem);
  const Descriptor& describe_graph(cudnnHandle_t cudnn, const ConvolutionProblem& problem);
  std::vector<const Descriptor*> candidates(const Descriptor& graph, cudnnBackendHeurMode_t mode,
                                            DType type);
  bool build(cudnnHandle_t cudnn, const Descriptor& configuration);
  /// False where cuDNN has no way to do what is described.
  bool try_finalise(const Descriptor& descriptor);

  /// What the plan was made from lives as long as it does. A deque never moves its elements.
  std::deque<Descriptor> parts_;
  std::unique_ptr<Descriptor> plan_;
  TensorSpec workspace_{{0}, DType::uint8};
  bool uses_tensor_cores_ = false;
  std::string first_refusal_;
};

}  // namespace contactnet::cuda
