// g(S) = Q g(B) Q', where Householder reflections Q make B a band matrix. That is 10/3 n^3
// operations, all in matrix products, against about 6 n^3 through eigenvectors. It needs no second
// matrix: the reflections stay in one triangle while the result grows in the other.

#include <contactnet/kernels/cpu/alignment/spectrum.hpp>

#include <cblas.h>
#include <lapack.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace contactnet::cpu::alignment {
namespace {

constexpr int panel_width = 96;

/// G <- P G P' for the product P = I - V T V' of the reflections first..first + count.
void reflect_both_sides(const SquareMatrix& matrix, int first, int count, const float* scales,
                        float* work) {
  const int top = first + band;
  const int tail = matrix.order - top;
  const int stride = matrix.stride;
  float* v = work;
  float* w = v + int64_t{stride} * panel_width;
  float* t = w + int64_t{stride} * panel_width;
  float* middle = t + panel_width * panel_width;
  for (int k = 0; k < count; ++k) {
    float* column = v + int64_t{k} * stride;
    std::copy_n(matrix.row(first + k) + top, tail, column);
    std::fill_n(column, k, 0.0F);
    column[k] = 1;
  }
  LAPACK_slarft("F", "C", &tail, &count, v, &stride, scales + first, t, &count);

  float* side = matrix.row(top);
  float* corner = side + top;
  float* lower = w + top;
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, top, count, tail, 1, side, stride, v,
              stride, 0, w, stride);
  cblas_ssymm(CblasColMajor, CblasLeft, CblasUpper, tail, count, 1, corner, stride, v, stride, 0,
              lower, stride);
  cblas_strmm(CblasColMajor, CblasRight, CblasUpper, CblasTrans, CblasNonUnit, matrix.order, count,
              1, t, count, w, stride);
  cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, count, count, tail, 1, v, stride, lower,
              stride, 0, middle, count);
  cblas_strmm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, count, count, 1, t,
              count, middle, count);
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, tail, count, count, -0.5F, v, stride,
              middle, count, 1, lower, stride);
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasTrans, top, tail, count, -1, w, stride, v, stride,
              1, side, stride);
  cblas_ssyr2k(CblasColMajor, CblasUpper, CblasNoTrans, tail, count, -1, v, stride, lower, stride,
               1, corner, stride);
}

}  // namespace

void apply_precision_spectrum(const Workers& workers, const SquareMatrix& matrix,
                              const Observer& observer) {
  const int order = matrix.order;
  // The reduction is two fifths of the work.
  const auto report = [&](double share) {
    observer.report({"precision matrix", static_cast<int64_t>(1000 * share), 1000});
  };
  std::vector<float> scales(order);
  reduce_to_band(workers, matrix, scales, [&](int done) {
    report(0.4 * (1 - std::pow(1 - static_cast<double>(done) / order, 3)));
  });
  apply_to_band(workers, matrix);

  const BlasThreads threads(workers.threads);
  const Tensor work = workers.memory.empty({2, matrix.stride + panel_width, panel_width});
  for (int end = order - band; end > 0; end -= panel_width) {
    report(0.4 + 0.6 * std::pow(1 - static_cast<double>(end) / order, 2));
    const int first = std::max(0, end - panel_width);
    reflect_both_sides(matrix, first, end - first, scales.data(), work.data());
  }
  report(1);
}

}  // namespace contactnet::cpu::alignment
