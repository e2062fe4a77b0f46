#include <contactnet/kernels/cuda/module.hpp>

#include <fmt/format.h>

#include <contactnet/kernels/cuda/alignment/kernels.hpp>
#include <contactnet/kernels/cuda/graphs.hpp>
#include <contactnet/kernels/cuda/known_answers.hpp>
#include <contactnet/kernels/cuda/nccl_links.hpp>
#include <contactnet/kernels/cuda/network/kernels.hpp>
#include <contactnet/kernels/cuda/transformer/kernels.hpp>

namespace contactnet::cuda {
namespace {

class GpuBackend final : public Backend, public Recorder {
 public:
  explicit GpuBackend(int ordinal) : gpu_(ordinal) { check_known_answers(gpu_, *this); }

  std::string name() const override { return fmt::format("cuda:{}", gpu_.ordinal()); }
  Memory& memory() override { return gpu_.memory(); }
  ConvolutionKernels& convolution() override { return convolution_; }
  LayoutKernels& layout() override { return layout_; }
  NormalisationKernels& normalisation() override { return normalisation_; }
  PointwiseKernels& pointwise() override { return pointwise_; }
  ProductKernels& product() override { return product_; }
  TrainingKernels& training() override { return training_; }
  TransformerKernels& transformer() override { return transformer_; }
  AlignmentKernels& alignment() override { return alignment_; }
  TriangleKernels* triangle() override { return &triangle_; }
  void synchronise() override { gpu_.synchronise(); }
  std::unique_ptr<DeviceLinks> make_links() override { return make_nccl_links(gpu_); }
  Replay record(const std::function<void()>& work) override { return record_graph(gpu_, work); }

 private:
  Gpu gpu_;
  GpuConvolution convolution_{gpu_};
  GpuLayout layout_{gpu_};
  GpuNormalisation normalisation_{gpu_};
  GpuPointwise pointwise_{gpu_};
  GpuProduct product_{gpu_};
  GpuTraining training_{gpu_};
  GpuTransformer transformer_{gpu_};
  GpuTriangle triangle_{gpu_};
  GpuAlignmentKernels alignment_{gpu_};
};

}  // namespace
}  // namespace contactnet::cuda

contactnet::Backend* contactnet_cuda_backend(int ordinal) {
  return new contactnet::cuda::GpuBackend(ordinal);
}
