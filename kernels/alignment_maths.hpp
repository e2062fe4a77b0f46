#pragma once

// The formulas behind the features of an alignment, shared by the CPU and CUDA kernels. A count is
// a sum of row weights, and `total` is the sum over all rows.

#include <cmath>
#include <cstdint>

#include <contactnet/kernels/elementwise.hpp>

namespace contactnet {

/// The gap and the 20 amino acids.
inline constexpr int alphabet = 21;
inline constexpr int block_channels = alphabet * alphabet;

CONTACTNET_HOST_DEVICE double smoothed_frequency(double count, double total) {
  return (count + 1) / (total + alphabet);
}

CONTACTNET_HOST_DEVICE double smoothed_pair_frequency(double count, double total) {
  return (count + 1.0 / alphabet) / (total + alphabet);
}

/// Between states of different columns, from their smoothed frequencies. Two states of one column
/// have none.
CONTACTNET_HOST_DEVICE double smoothed_covariance(double pair, double first, double second) {
  return pair - first * second;
}

CONTACTNET_HOST_DEVICE double smoothed_variance(double frequency) {
  return frequency * (1 - frequency);
}

/// In nats, from smoothed frequencies.
CONTACTNET_HOST_DEVICE float information_term(float pair, float first, float second) {
  return pair * logf(pair / (first * second));
}

/// The ridge of ResPRE's estimator, e^-6.
inline constexpr double precision_ridge = 0.0024787521766663585;

/// Analytic in the right half of the complex plane.
template <typename Number>
CONTACTNET_HOST_DEVICE Number ridge_inverse(Number y) {
  return 2.0 / (y + sqrt(y * y + 8 * precision_ridge));
}

/// What an eigenvalue of the covariance becomes in the precision matrix.
CONTACTNET_HOST_DEVICE double precision_spectrum(double eigenvalue) {
  return ridge_inverse(eigenvalue < 0 ? 0.0 : eigenvalue);
}

/// The share of uniform frequencies that mean-field DCA mixes into the observed ones.
inline constexpr double mean_field_pseudocount = 0.5;
inline constexpr double mean_field_ridge = mean_field_pseudocount / alphabet;

/// The mixture's covariance is this, from plain frequencies and within a column too, plus the ridge
/// on each column's zero-sum subspace. Putting the ridge everywhere changes only the diagonal
/// blocks of the inverse, whose other blocks are the couplings, already in the zero-sum gauge.
CONTACTNET_HOST_DEVICE double mean_field_covariance(double pair, double first, double second) {
  const double uniform = 1.0 / alphabet;
  const double between = mean_field_pseudocount * (first - uniform) * (second - uniform);
  return (1 - mean_field_pseudocount) * (pair - first * second + between);
}

inline constexpr int columns_for_a_difference = 5;

/// Whether two rows agree in more than 80% of the `occupied` columns, where either has a residue.
/// Rows that cover different domains would otherwise be alike in their gaps.
CONTACTNET_HOST_DEVICE bool residue_neighbours(int differing, int occupied) {
  return columns_for_a_difference * differing < occupied;
}

/// Rarer residues are swamped by the ridge, so leaving them out only saves time.
inline constexpr double rarest_residue = 0.005;

/// For a column whose residues weigh `present` in all. It amounts to a covariance with a ridge of
/// 4.5 / sqrt(present), as in trRosetta, but column by column.
CONTACTNET_HOST_DEVICE double covariation_scale(double present) {
  return 1 / sqrt(4.5 * sqrt(present));
}

inline constexpr float field_penalty = 0.01F;

CONTACTNET_HOST_DEVICE float coupling_penalty(int64_t length) {
  return 0.2F * static_cast<float>(length > 1 ? length - 1 : 1);
}

// A Potts model is well conditioned when a row's logits are written as u + J (x - f), with x its
// one-hot states and f their plain frequencies; the fields are then u - J f. Start from J = 0 and
// u = log(starting_count) less its mean over the column, and measure u and J in the units below.

CONTACTNET_HOST_DEVICE float starting_count(float count) {
  return count + 0.05F;
}

CONTACTNET_HOST_DEVICE float field_unit(float count) {
  return 1 / sqrtf(starting_count(count) + 2 * field_penalty);
}

/// `first` and `second` are f (1 - f) of the two states.
CONTACTNET_HOST_DEVICE float coupling_unit(float first, float second, float total, float penalty) {
  return 1 / sqrtf(2 * penalty + 2 * total * first * second);
}

}  // namespace contactnet
