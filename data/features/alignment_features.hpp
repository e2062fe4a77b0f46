#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/alignment.hpp>
#include <contactnet/data/features/precision.hpp>
#include <contactnet/kernels/context.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// All but `mi` end with the average-product correction. `mfdca` leaves out the columns that
/// are more than 90% gaps, whose pairs score zero.
enum class CouplingMethod { plmdca, mfdca, precision, mi, mi_apc };

/// What can be computed from one alignment. The encoded rows, their weights and the pair
/// statistics are made when first needed and then shared; other results are computed on each call,
/// so keep them. Tensors are float32, on the host unless stated. The context and the alignment must
/// outlive this object, which serves one thread at a time.
class AlignmentFeatures {
 public:
  AlignmentFeatures(const Context& context, const Alignment& alignment);
  AlignmentFeatures(const Context& context, Alignment&& alignment) = delete;

  /// For each row, 1 / (rows that agree with it in more than 80% of the columns).
  std::span<const float> weights();
  /// The same without the columns in which both rows have a gap, so that partial hits count.
  std::span<const float> residue_weights();
  /// The sum of the residue weights.
  double neff();

  /// Direct couplings from a regularised inverse covariance, on the host. Gaps are missing data, so
  /// a domain's couplings do not depend on the rest of the chain.
  Covariation covariation();

  /// [1, L, L, 441] on the device. Channel 21 a + b at (i, j) is entry [ia, jb].
  Tensor precision();
  /// [L, L], symmetric with a zero diagonal.
  Tensor couplings(CouplingMethod method);
  /// [L, L]: the mean contact energy of the residue pairs at two columns.
  Tensor potential();
  /// [L, 20] log-odds on PSI-BLAST's scale, in the order of state_letters without the gap.
  Tensor pssm() const;

 private:
  enum class Weighting { identity_80, identity_70, identity_62 };

  const Tensor& states();
  void weigh_rows();
  Tensor host_weights(Weighting weighting);
  WeightedRows rows(Weighting weighting);
  Tensor pseudo_likelihood_couplings();
  Tensor mean_field_couplings();
  void gather_pair_statistics();

  const Context& context_;
  const Alignment& alignment_;
  Tensor states_;
  /// [3, N] on the host, in the order of Weighting.
  Tensor weights_;
  Tensor residue_weights_;
  Tensor information_;
  Tensor potential_;
};

enum class Feature { weights, precision, plmdca, mfdca, pair_statistics, pssm, covariation };

/// The feature that a method rests on.
Feature feature_behind(CouplingMethod method);

/// The most memory that computing a feature takes, its result included and the alignment not. From
/// sizes alone every column is taken to hold as many states as its depth allows; the alignment
/// itself gives a closer figure, for either device.
int64_t peak_bytes(Feature feature, int64_t length, int64_t depth);
int64_t peak_bytes(Feature feature, const Alignment& alignment, Device device = Device::cpu);

/// Throws InputError, with the figures, unless a job on a chain can have `bytes` on the device,
/// counting the `held_bytes` that it already has.
void require_memory(const Context& context, int64_t length, int64_t bytes, int64_t held_bytes = 0);

/// Says so if an alignment is too shallow to trust; otherwise empty.
std::string shallowness_warning(int64_t depth, double neff);

}  // namespace contactnet
