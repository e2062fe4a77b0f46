#pragma once

#include <functional>
#include <span>

#include <contactnet/kernels/cpu/alignment/square_matrix.hpp>

namespace contactnet::cpu::alignment {

/// The side of a block, and the diagonals on each side of the main one in a band matrix.
inline constexpr int band = 16;

/// Applies precision_spectrum to the eigenvalues of a symmetric matrix, which is read from the
/// upper triangle. The result is left in the lower one. The order is a multiple of `band`.
void apply_precision_spectrum(const Workers& workers, const SquareMatrix& matrix,
                              const Observer& observer);

/// Reduces the upper triangle to a band by Householder reflections. Reflection k is stored in row k
/// beyond the band, with scales[k], as LAPACK's QR stores it. Overwrites the blocks on the diagonal
/// whole. Calls `on_panel` with the rows that are done.
void reduce_to_band(const Workers& workers, const SquareMatrix& matrix, std::span<float> scales,
                    const std::function<void(int)>& on_panel);

/// Applies precision_spectrum to the band, and writes the result to the lower triangle.
void apply_to_band(const Workers& workers, const SquareMatrix& matrix);

}  // namespace contactnet::cpu::alignment
