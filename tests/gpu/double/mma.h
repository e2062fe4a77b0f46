#pragma once

// CUDA's warp matrix functions. How a fragment is spread over a warp is unspecified, so here lane 0
// holds all of it, and code that reaches into a fragment does not compile.
// NOLINTBEGIN(readability-identifier-naming)

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/ledger.hpp"
#include "tests/gpu/double/numbers.hpp"
#include "tests/gpu/double/threads.hpp"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

constexpr int side = 16;
using Row [[gnu::vector_size(side * sizeof(float))]] = float;

template <typename Use, int M, int N, int K, typename T, typename Layout = void>
struct fragment {
  static_assert(M == side && N == side && K == side);
  Row rows[side];
};

template <typename T>
void require_aligned(const T* first, unsigned step) {
  if (reinterpret_cast<uintptr_t>(first) % 32 != 0 || step * sizeof(T) % 16 != 0) {
    gpu_double::fail("a warp's matrix is misaligned");
  }
}

/// Four perfect shuffles of the rows.
inline void transpose(Row (&rows)[side]) {
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    Row next[side];
#pragma GCC unroll 8
    for (int i = 0; i < side / 2; ++i) {
      const Row first = rows[i];
      const Row second = rows[i + side / 2];
      next[2 * i] = __builtin_shufflevector(first, second, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      next[2 * i + 1] = __builtin_shufflevector(first, second, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
    std::copy_n(next, side, rows);
  }
}

template <typename Fragment>
void fill_fragment(Fragment& target, float value) {
  if (gpu_double::lane != 0) return;
  for (auto& row : target.rows) row = Row{} + value;
}

template <typename Use, typename T, typename Layout>
void load_matrix_sync(fragment<Use, side, side, side, T, Layout>& target, const T* first,
                      unsigned step) {
  if (gpu_double::lane != 0) return;
  require_aligned(first, step);
  for (int i = 0; i < side; ++i) {
    gpu_double::widen_all(first + i * step, side, reinterpret_cast<float*>(target.rows + i));
  }
  if constexpr (std::is_same_v<Layout, col_major>) transpose(target.rows);
}

template <typename Sums>
void store_matrix_sync(float* first, const Sums& source, unsigned step, layout_t layout) {
  if (gpu_double::lane != 0) return;
  require_aligned(first, step);
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      first[layout == mem_row_major ? i * step + j : j * step + i] = source.rows[i][j];
    }
  }
}

template <typename Sums, typename Left, typename Right>
void mma_sync(Sums& result, const Left& left, const Right& right, const Sums& addend) {
  if (gpu_double::lane != 0) return;
  gpu_double::ledger.tensor_core_flops += 2 * side * side * side;
  for (int i = 0; i < side; ++i) {
    auto sum = addend.rows[i];
#pragma GCC unroll 16
    for (int k = 0; k < side; ++k) sum += left.rows[i][k] * right.rows[k];
    result.rows[i] = sum;
  }
}

}  // namespace nvcuda::wmma

// NOLINTEND(readability-identifier-naming)
