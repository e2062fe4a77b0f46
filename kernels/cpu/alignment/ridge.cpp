#include <contactnet/kernels/cpu/alignment/ridge.hpp>

#include <cblas.h>
#include <lapack.h>

namespace contactnet::cpu::alignment {
namespace {

constexpr std::string_view stage = "inverting the covariance";

/// Adds the ridge to the upper triangle, and replaces it by its Cholesky factor.
void factorise(const SquareMatrix& matrix, double ridge) {
  for (int k = 0; k < matrix.order; ++k) matrix.row(k)[k] += static_cast<float>(ridge);
  int status = 0;
  LAPACK_spotrf("L", &matrix.order, matrix.row(0), &matrix.stride, &status);
  if (status != 0) throw Error("the covariance is not positive definite");
}

}  // namespace

void invert_with_ridge(const SquareMatrix& matrix, double ridge, const Observer& observer) {
  observer.report({stage, 0, 3});
  factorise(matrix, ridge);
  observer.report({stage, 1, 3});
  int status = 0;
  LAPACK_spotri("L", &matrix.order, matrix.row(0), &matrix.stride, &status);
  observer.report({stage, 3, 3});
}

void invert_through_rows(const Workers& workers, const Tensor& factor, double ridge,
                         const SquareMatrix& inverse, const Observer& observer) {
  const SquareMatrix gram(workers.memory, factor.dim(0));
  const int order = inverse.order;
  observer.report({stage, 0, 3});
  cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, gram.order, order, 1, factor.data(), order,
              0, gram.row(0), gram.stride);
  factorise(gram, ridge);
  cblas_strsm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, gram.order, order, 1,
              gram.row(0), gram.stride, factor.data(), order);
  observer.report({stage, 1, 3});
  cblas_ssyrk(CblasRowMajor, CblasUpper, CblasTrans, order, gram.order,
              static_cast<float>(-1 / ridge), factor.data(), order, 0, inverse.row(0),
              inverse.stride);
  observer.report({stage, 3, 3});
}

}  // namespace contactnet::cpu::alignment
