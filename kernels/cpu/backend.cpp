#include <contactnet/kernels/cpu/backend.hpp>

#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/transformer/kernels.hpp>

namespace contactnet {
namespace {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads)
      : memory_(make_host_allocator()),
        workers_{memory_, threads},
        alignment_(cpu::make_alignment_kernels(memory_, threads)) {}

  std::string name() const override { return "cpu"; }
  Memory& memory() override { return memory_; }
  ConvolutionKernels& convolution() override { return convolution_; }
  LayoutKernels& layout() override { return layout_; }
  NormalisationKernels& normalisation() override { return normalisation_; }
  PointwiseKernels& pointwise() override { return pointwise_; }
  ProductKernels& product() override { return product_; }
  TrainingKernels& training() override { return training_; }
  TransformerKernels& transformer() override { return transformer_; }
  AlignmentKernels& alignment() override { return *alignment_; }
  void synchronise() override {}

 private:
  Memory memory_;
  cpu::Workers workers_;
  cpu::CpuConvolution convolution_{workers_};
  cpu::CpuLayout layout_{workers_};
  cpu::CpuNormalisation normalisation_{workers_};
  cpu::CpuPointwise pointwise_{workers_};
  cpu::CpuProduct product_{workers_};
  cpu::CpuTraining training_{workers_};
  cpu::CpuTransformer transformer_{workers_};
  std::unique_ptr<AlignmentKernels> alignment_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads) {
  return std::make_unique<CpuBackend>(threads);
}

}  // namespace contactnet
