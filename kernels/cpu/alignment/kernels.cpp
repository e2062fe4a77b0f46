#include <contactnet/kernels/cpu/alignment/operations.hpp>
#include <contactnet/kernels/cpu/backend.hpp>

namespace contactnet::cpu {
namespace {

class CpuAlignmentKernels final : public AlignmentKernels {
 public:
  CpuAlignmentKernels(Memory& memory, int threads) : workers_{{memory, threads}} {}

  void sequence_weights(const Tensor& states, const MatchThresholds& thresholds,
                        const Tensor& weights, const Observer& observer) override {
    alignment::sequence_weights(workers_, states, thresholds, weights, observer);
  }
  void residue_weights(const Tensor& states, const Tensor& weights,
                       const Observer& observer) override {
    alignment::residue_weights(workers_, states, weights, observer);
  }
  void covariation(const WeightedRows& rows, const Tensor& axes, const Covariation& result,
                   const Observer& observer) override {
    alignment::covariation(workers_, rows, axes, result, observer);
  }
  void precision_matrix(const WeightedRows& rows, const Tensor& precision,
                        const Observer& observer) override {
    alignment::precision_matrix(workers_, rows, precision, observer);
  }
  void block_norms(const Tensor& precision, const Tensor& norms) override {
    alignment::block_norms(workers_, precision, norms);
  }
  void block_diagonal(const Tensor& precision, const Tensor& diagonal) override {
    alignment::block_diagonal(precision, diagonal);
  }
  void mean_field_norms(const WeightedRows& rows, const Tensor& norms,
                        const Observer& observer) override {
    alignment::mean_field_norms(workers_, rows, norms, observer);
  }
  void pair_statistics(const WeightedRows& rows, const Tensor& energies, const Tensor& information,
                       const Tensor& potential, const Observer& observer) override {
    alignment::pair_statistics(workers_, rows, energies, information, potential, observer);
  }
  std::unique_ptr<PottsObjective> potts_objective(const WeightedRows& rows) override {
    return alignment::potts_objective(workers_, rows);
  }
  std::vector<double> dot_products(const Tensor& vector, std::span<const Tensor> others) override {
    return alignment::dot_products(workers_, vector, others);
  }
  void combine(std::span<const float> factors, std::span<const Tensor> vectors,
               const Tensor& result) override {
    alignment::combine(workers_, factors, vectors, result);
  }

 private:
  alignment::Workers workers_;
};

}  // namespace

std::unique_ptr<AlignmentKernels> make_alignment_kernels(Memory& memory, int threads) {
  return std::make_unique<CpuAlignmentKernels>(memory, threads);
}

}  // namespace contactnet::cpu
