#pragma once

// The CPU bodies of AlignmentKernels, which says what each computes.

#include <contactnet/kernels/alignment.hpp>
#include <contactnet/kernels/cpu/alignment/workers.hpp>

namespace contactnet::cpu::alignment {

enum class SharedGaps { agree, ignored };

void sequence_weights(const Workers& workers, const Tensor& states,
                      const MatchThresholds& thresholds, const Tensor& weights,
                      const Observer& observer);

void residue_weights(const Workers& workers, const Tensor& states, const Tensor& weights,
                     const Observer& observer);

void covariation(const Workers& workers, const WeightedRows& rows, const Tensor& axes,
                 const Covariation& result, const Observer& observer);

void precision_matrix(const Workers& workers, const WeightedRows& rows, const Tensor& precision,
                      const Observer& observer);
void block_norms(const Workers& workers, const Tensor& precision, const Tensor& norms);
void block_diagonal(const Tensor& precision, const Tensor& diagonal);

void mean_field_norms(const Workers& workers, const WeightedRows& rows, const Tensor& norms,
                      const Observer& observer);

void pair_statistics(const Workers& workers, const WeightedRows& rows, const Tensor& energies,
                     const Tensor& information, const Tensor& potential, const Observer& observer);

std::unique_ptr<PottsObjective> potts_objective(const Workers& workers, const WeightedRows& rows);

std::vector<double> dot_products(const Workers& workers, const Tensor& vector,
                                 std::span<const Tensor> others);
void combine(const Workers& workers, std::span<const float> factors,
             std::span<const Tensor> vectors, const Tensor& result);

/// Fills an [L, L] matrix with value(i, j) for i < j, mirrored, and zero on the diagonal.
template <typename Value>
void fill_pairs(const Workers& workers, const Tensor& matrix, const Value& value) {
  const int64_t length = matrix.dim(0);
  float* entries = matrix.data();
  workers.each(length, [&](int64_t i, int) {
    entries[i * length + i] = 0;
    for (int64_t j = i + 1; j < length; ++j) {
      entries[i * length + j] = entries[j * length + i] = static_cast<float>(value(i, j));
    }
  });
}

}  // namespace contactnet::cpu::alignment
