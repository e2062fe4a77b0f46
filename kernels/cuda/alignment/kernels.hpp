#pragma once

#include <contactnet/kernels/alignment.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>
#include <contactnet/kernels/cuda/vectors.hpp>

namespace contactnet::cuda {

class GpuAlignmentKernels final : public AlignmentKernels {
 public:
  explicit GpuAlignmentKernels(Gpu& gpu) : gpu_(gpu) {}

  // sequence_weights.cu
  void sequence_weights(const Tensor& states, const MatchThresholds& thresholds,
                        const Tensor& weights, const Observer& observer) override;
  void residue_weights(const Tensor& states, const Tensor& weights,
                       const Observer& observer) override;

  // covariation.cu
  void covariation(const WeightedRows& rows, const Tensor& axes, const Covariation& result,
                   const Observer& observer) override;

  // precision.cu
  void precision_matrix(const WeightedRows& rows, const Tensor& precision,
                        const Observer& observer) override;
  void block_diagonal(const Tensor& precision, const Tensor& diagonal) override;

  // pair_scores.cu
  void block_norms(const Tensor& precision, const Tensor& norms) override;
  void mean_field_norms(const WeightedRows& rows, const Tensor& norms,
                        const Observer& observer) override;
  void pair_statistics(const WeightedRows& rows, const Tensor& energies, const Tensor& information,
                       const Tensor& potential, const Observer& observer) override;

  // potts.cu
  std::unique_ptr<PottsObjective> potts_objective(const WeightedRows& rows) override;

  std::vector<double> dot_products(const Tensor& vector, std::span<const Tensor> others) override {
    return cuda::dot_products(gpu_, vector, others);
  }
  void combine(std::span<const float> factors, std::span<const Tensor> vectors,
               const Tensor& result) override {
    cuda::combine(gpu_, factors, vectors, result);
  }

 private:
  Gpu& gpu_;
};

}  // namespace contactnet::cuda
