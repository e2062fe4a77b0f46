#pragma once

#include <cstdint>

#include <contactnet/kernels/cpu/alignment/workers.hpp>

namespace contactnet::cpu::alignment {

/// Row-major, and not initialised. To BLAS and LAPACK, when called column-major, its upper triangle
/// is the lower one.
struct SquareMatrix {
  SquareMatrix(Memory& memory, int64_t size)
      : order(static_cast<int>(size)),
        stride(static_cast<int>(round_up(size, 16) | 16)),
        storage(memory.empty({order, stride})) {}

  float* row(int64_t index) const { return storage.data() + index * stride; }

  int order;
  /// An odd number of cache lines, so that a column does not fall into a few cache sets.
  int stride;
  Tensor storage;
};

}  // namespace contactnet::cpu::alignment
