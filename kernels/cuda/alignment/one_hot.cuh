#pragma once

#include <span>

#include <contactnet/kernels/alignment.hpp>
#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cuda/alignment/matrices.hpp>

namespace contactnet::cuda {

/// Weighted counts, for kernels. Variable 21 i + a is state a in column i.
struct Counts {
  int64_t order;
  double total;
  const double* singles;
  /// The frequencies, rounded so that float16 holds both 0 and 1 less them exactly.
  const float* centres;

  __device__ double frequency(int64_t u) const { return singles[u] / total; }
  /// The count of a pair, from its entry in the scatter matrix.
  __device__ double pair(float scatter, int64_t u, int64_t v) const {
    return scatter + singles[u] * centres[v] + (singles[v] - total * centres[v]) * centres[u];
  }
};

/// Up to one_hot_chunk rows, for kernels. Those of the padding are gaps, and weigh nothing.
struct RowChunk {
  int64_t rows;
  const uint8_t* columns;
  int64_t column_step;
  const float* weights;

  int64_t padded_rows() const { return round_up(rows, tile_side); }
  __device__ int state(int64_t row, int64_t column) const {
    return row < rows ? columns[column * column_step + row] : 0;
  }
  __device__ float weight(int64_t row) const { return row < rows ? weights[row] : 0; }
};

/// uint8 [N, L] as [L, N], so that threads which take neighbouring rows read neighbouring bytes.
Tensor by_columns(Gpu& gpu, const Tensor& states);

/// An alignment as the matrix of x - q, with x a row's one-hot states and q their centres. Taking q
/// away first is what lets float32 sums give a covariance without cancellation.
class OneHotRows {
 public:
  enum class Scale { plain, weighted };

  OneHotRows(Gpu& gpu, const WeightedRows& rows);

  int64_t depth() const { return columns_.dim(1); }
  int64_t order() const { return columns_.dim(0) * alphabet; }
  /// Leaves room for one more variable, which is 1 in every row.
  int64_t padded_order() const { return round_up(order() + 1, tile_side); }
  RowChunk chunk(int64_t first) const;
  Counts counts() const;
  /// On the host.
  std::span<const double> singles() const {
    return {host_singles_.data<double>(), size_t(order())};
  }

  /// Split storage [padded order, padded rows]. Plain values are exact in one half.
  Tensor centred(const RowChunk& chunk, Scale scale) const;

  /// [padded order, padded order]: the lower triangle of the sum of weight * (x - q)(x - q)'.
  Tensor scatter(const Observer& observer) const;

 private:
  Gpu& gpu_;
  Tensor columns_;
  Tensor weights_;
  Tensor singles_;
  Tensor centres_;
  Tensor host_singles_;
};

}  // namespace contactnet::cuda
