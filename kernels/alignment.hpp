#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <contactnet/core/observer.hpp>
#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// N aligned rows of L columns, on the device.
struct WeightedRows {
  /// uint8 [N, L]; 0 is the gap, and 1 to 20 are the amino acids.
  Tensor states;
  /// [N]
  Tensor weights;

  int64_t depth() const { return states.dim(0); }
  int64_t length() const { return states.dim(1); }
};

/// The rows that a GPU expands to a one-hot matrix at once.
inline constexpr int64_t one_hot_chunk = 4096;

/// For each way of weighting rows, the columns in which two must agree to be neighbours: 1 to L.
using MatchThresholds = std::array<int, 3>;

/// The weighted negative log pseudo-likelihood of a symmetric Potts model, plus
/// field_penalty |fields|^2 + coupling_penalty(L) |couplings|^2 with each pair i < j counted once.
///
/// A point is a flat tensor in coordinates of the back end's own choice. The origin should be a
/// good start, and the Hessian there near the identity; alignment_maths.hpp has the scales.
class PottsObjective {
 public:
  virtual ~PottsObjective() = default;
  /// The elements of a point.
  virtual int64_t size() const = 0;
  /// Returns the value, and overwrites `gradient`.
  virtual double evaluate(const Tensor& point, const Tensor& gradient) = 0;
  /// [L, L]: the Frobenius norm of each block's amino-acid part, less the whole block's mean.
  virtual void coupling_norms(const Tensor& point, const Tensor& norms) = 0;
};

/// What covariation() writes.
struct Covariation {
  /// [L, L], with a zero diagonal: the Frobenius norm of each 20 x 20 block.
  Tensor norms;
  /// [1, L, L, K * K], zero on the diagonal: channel K k + l at (i, j) is the sum over a and b of
  /// axes[a, k] * block[a, b] * axes[b, l].
  Tensor components;
  /// [L, L]: the summed weights of the rows that have a residue in both columns, the diagonal too.
  Tensor overlap;
};

/// The heavy arithmetic behind the features of an alignment. Tensors are on the device, float32
/// unless stated, and results are overwritten. Every [L, L] result is symmetric, with a zero
/// diagonal. The formulas for single entries are in alignment_maths.hpp.
class AlignmentKernels {
 public:
  virtual ~AlignmentKernels() = default;

  /// weights[t, r] = 1 / (rows, r included, that agree with r in thresholds[t] columns or more).
  virtual void sequence_weights(const Tensor& states, const MatchThresholds& thresholds,
                                const Tensor& weights, const Observer& observer) = 0;

  /// weights[r] = 1 / (rows, r included, that are residue_neighbours of r).
  virtual void residue_weights(const Tensor& states, const Tensor& weights,
                               const Observer& observer) = 0;

  /// The blocks of -(I + U'U)^-1, in which a gap is missing data. U has a row for each sequence,
  /// and a column for each amino acid a of column i whose frequency f among that column's residues
  /// exceeds rarest_residue. Its entry is sqrt(row weight) * covariation_scale * ([a is there] -
  /// f), or zero at a gap. `axes` is a host [20, K].
  virtual void covariation(const WeightedRows& rows, const Tensor& axes, const Covariation& result,
                           const Observer& observer) = 0;

  /// [1, L, L, 441]: precision_spectrum of the matrix of smoothed_covariance and smoothed_variance.
  /// Channel 21 a + b at (i, j) is entry [ia, jb].
  virtual void precision_matrix(const WeightedRows& rows, const Tensor& precision,
                                const Observer& observer) = 0;

  /// From a precision matrix: `norms` [L, L], the Frobenius norm of each block's amino-acid part,
  /// and `diagonal` [L, 21], the entries [ia, ia].
  virtual void block_norms(const Tensor& precision, const Tensor& norms) = 0;
  virtual void block_diagonal(const Tensor& precision, const Tensor& diagonal) = 0;

  /// [L, L]: the Frobenius norm of each whole 21 x 21 block, gaps included, of the inverse of
  /// mean_field_ridge * I + (the matrix of mean_field_covariance), which is of order 21 L.
  virtual void mean_field_norms(const WeightedRows& rows, const Tensor& norms,
                                const Observer& observer) = 0;

  /// Both [L, L]. `information` sums information_term over pairs of amino acids. `potential` sums
  /// energies[a, b] * (weighted count of a, b) / (sum of weights); `energies` is a host [21, 21].
  virtual void pair_statistics(const WeightedRows& rows, const Tensor& energies,
                               const Tensor& information, const Tensor& potential,
                               const Observer& observer) = 0;

  /// The objective keeps what it needs of `rows`, and must not outlive these kernels.
  virtual std::unique_ptr<PottsObjective> potts_objective(const WeightedRows& rows) = 0;

  /// The dot product of `vector` with each of `others`.
  virtual std::vector<double> dot_products(const Tensor& vector,
                                           std::span<const Tensor> others) = 0;
  /// result = sum of factors[k] * vectors[k]; it may be one of the vectors.
  virtual void combine(std::span<const float> factors, std::span<const Tensor> vectors,
                       const Tensor& result) = 0;
};

}  // namespace contactnet
