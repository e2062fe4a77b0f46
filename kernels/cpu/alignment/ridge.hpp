#pragma once

// The inverse of U'U + ridge I, in the upper triangle of a matrix, on the threads that BLAS has.

#include <contactnet/kernels/cpu/alignment/square_matrix.hpp>

namespace contactnet::cpu::alignment {

/// From U'U itself, in place.
void invert_with_ridge(const SquareMatrix& matrix, double ridge, const Observer& observer);

/// From U, [rows, order], which is overwritten: inverts the smaller U U' + ridge I instead, by
/// Woodbury's identity. The diagonal lacks 1 / ridge.
void invert_through_rows(const Workers& workers, const Tensor& factor, double ridge,
                         const SquareMatrix& inverse, const Observer& observer);

inline bool suits_woodbury(int64_t rows, int64_t order) {
  return 2 * rows < order;
}

}  // namespace contactnet::cpu::alignment
