#pragma once

#include <contactnet/kernels/alignment.hpp>
#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// Weighted counts, for kernels. Variable 21 i + a is state a in column i.
struct Counts {
  int64_t order;
  double total;
  const double* singles;

  __device__ double frequency(int64_t u) const { return singles[u] / total; }
  /// The count of a pair, from its entry in the scatter matrix.
  __device__ double pair(float scatter, int64_t u, int64_t v) const {
    return scatter + singles[u] * frequency(v);
  }
};

/// An alignment as the matrix of x - f, with x a row's one-hot states and f their frequencies.
/// Taking f away first is what lets float32 products give a covariance without cancellation.
class OneHotRows {
 public:
  enum class Scale { plain, weighted };

  OneHotRows(Gpu& gpu, const WeightedRows& rows);

  const WeightedRows& rows() const { return rows_; }
  int64_t order() const { return rows_.length() * alphabet; }
  Counts counts() const { return {order(), total_, singles_.data<double>()}; }

  /// [up to one_hot_chunk rows from `first`, order]. A weighted row is scaled by the root of its
  /// weight.
  Tensor centred(int64_t first, Scale scale) const;

  /// Overwrites `matrix`, [order, order], with the sum over rows of weight * (x - f)(x - f)'.
  void scatter(const Tensor& matrix, const Observer& observer) const;

 private:
  Gpu& gpu_;
  WeightedRows rows_;
  double total_;
  Tensor singles_;
};

}  // namespace contactnet::cuda
