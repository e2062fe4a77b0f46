#pragma once

// Matrix products in 8 bits. Both sides are first turned by one orthogonal matrix, blocks of
// Hadamard's with fixed random signs. That leaves the product as it was, but spreads a language
// model's few huge channels over their blocks, so that one scale a row loses little.

#include <cstdint>

#include <contactnet/core/numbers.hpp>
#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/cpu/workers.hpp>
#include <contactnet/kernels/workspace.hpp>

namespace contactnet::cpu {

inline constexpr int64_t hadamard_block = 128;

/// Where the parts of a packed matrix lie in its bytes. The layout is the same on every CPU, and
/// is kept in files: a change needs a new packed_matrix_version. The weights are scaled so that
/// with inputs of 7 bits, products 0, 1, 4 and 5 of each eight, and the others, sum within 16 bits.
struct PackedLayout {
  /// Outputs that lie side by side, and outputs that a task computes.
  static constexpr int64_t strip = 16;
  static constexpr int64_t panel = 64;

  PackedLayout(int64_t outputs, int64_t inputs)
      : columns(round_up(outputs, panel)), depth(round_up(inputs, hadamard_block)) {}

  int64_t bytes() const { return columns * (8 + depth); }
  /// What one unit of each output's weights is worth.
  float* scales(const Tensor& packed) const {
    return reinterpret_cast<float*>(packed.data<char>());
  }
  /// Each output's sum of weights.
  int32_t* sums(const Tensor& packed) const { return packed.data<int32_t>() + columns; }
  /// The first four weights of an output. Strips are [depth / 4, strip, 4].
  int8_t* weights(const Tensor& packed, int64_t column) const {
    return packed.data<int8_t>() + 8 * columns + column / strip * strip * depth +
           column % strip * 4;
  }

  int64_t columns;
  int64_t depth;
};

/// Rows of scale * (byte - zero), where bytes lie within `zero - 1` of `zero`.
struct QuantisedRows {
  /// [rows, at least the depth], with an even number of rows.
  Tensor bytes;
  Tensor scales;
  int zero = 0;
};

QuantisedRows quantise_rows(const Workers& workers, const Tensor& input, int bits,
                            Workspace workspace);

}  // namespace contactnet::cpu
