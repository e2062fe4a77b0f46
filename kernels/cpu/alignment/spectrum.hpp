#pragma once

#include <cstdint>
#include <span>

#include <contactnet/kernels/cpu/alignment/square_matrix.hpp>

namespace contactnet::cpu::alignment {

/// Applies precision_spectrum to the eigenvalues of a symmetric matrix, which is read from the
/// upper triangle. The result is left in the lower one.
void apply_precision_spectrum(const Workers& workers, const SquareMatrix& matrix,
                              const Observer& observer);

/// The same for a tridiagonal matrix, where `beside[i]` joins i and i + 1. Writes only the lower
/// triangle of `result`.
void tridiagonal_precision(const Workers& workers, std::span<const float> diagonal,
                           std::span<const float> beside, const SquareMatrix& result);

}  // namespace contactnet::cpu::alignment
