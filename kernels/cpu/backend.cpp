#include <contactnet/kernels/cpu/backend.hpp>

namespace contactnet {
namespace {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads)
      : memory_(make_host_allocator()),
        network_(cpu::make_network_kernels(memory_, threads)),
        alignment_(cpu::make_alignment_kernels(memory_, threads)) {}

  std::string name() const override { return "cpu"; }
  Memory& memory() override { return memory_; }
  NetworkKernels& network() override { return *network_; }
  AlignmentKernels& alignment() override { return *alignment_; }
  void synchronise() override {}

 private:
  Memory memory_;
  std::unique_ptr<NetworkKernels> network_;
  std::unique_ptr<AlignmentKernels> alignment_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads) {
  return std::make_unique<CpuBackend>(threads);
}

}  // namespace contactnet
