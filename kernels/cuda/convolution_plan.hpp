#pragma once

#include <compare>
#include <map>
#include <memory>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>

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

/// Runs convolutions through cuDNN's graph API, and keeps the plans of recent shapes.
class ConvolutionPlans {
 public:
  /// The boundary that tensors must start on.
  static constexpr int64_t alignment = 16;

  explicit ConvolutionPlans(Gpu& gpu);
  ~ConvolutionPlans();

  TensorSpec workspace(const ConvolutionProblem& problem);
  /// The tensors have the problem's type and shapes.
  void run(const ConvolutionProblem& problem, const Tensor& input, const Tensor& filter,
           const Tensor& output, const Tensor& workspace);

 private:
  class Plan;

  const Plan& plan_for(const ConvolutionProblem& problem);

  Gpu& gpu_;
  std::map<ConvolutionProblem, std::unique_ptr<Plan>> plans_;
};

}  // namespace contactnet::cuda
