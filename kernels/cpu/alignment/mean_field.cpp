// Mean-field DCA, with one row for each variable as in precision.cpp. The covariance is a ridge
// plus U'U, where U has a row for each sequence and one more, so a shallow alignment inverts the
// smaller ridge + U U' instead (Woodbury's identity). Limited by matrix products.

#include <cblas.h>
#include <lapack.h>

#include <cmath>
#include <numeric>

#include <contactnet/kernels/cpu/alignment/operations.hpp>
#include <contactnet/kernels/cpu/alignment/square_matrix.hpp>
#include <contactnet/kernels/cpu/alignment/variables.hpp>

namespace contactnet::cpu::alignment {
namespace {

/// Adds the ridge to the upper triangle, and replaces it by its Cholesky factor.
void factorise_with_ridge(const SquareMatrix& matrix) {
  for (int k = 0; k < matrix.order; ++k) matrix.row(k)[k] += static_cast<float>(mean_field_ridge);
  int status = 0;
  LAPACK_spotrf("L", &matrix.order, matrix.row(0), &matrix.stride, &status);
  if (status != 0) throw Error("the mean-field covariance is not positive definite");
}

void invert_directly(const Workers& workers, const Variables& variables,
                     const SquareMatrix& couplings, const Observer& observer) {
  const double share = 1 / variables.total();
  std::vector<double> scales(variables.size());
  for (int64_t v = 0; v < variables.size(); ++v) scales[v] = std::sqrt(variables[v].members);
  visit_pair_counts(workers, variables, observer, [&](int u, const double* counts, int) {
    const int later = variables.column(variables[u].column).end;
    const double own = variables[u].count;
    float* row = couplings.row(u);
    for (int v = u; v < couplings.order; ++v) {
      const double count = v >= later ? counts[v] : v == u ? own : 0;
      row[v] = static_cast<float>(
          scales[u] * scales[v] *
          mean_field_covariance(count * share, own * share, variables[v].count * share));
    }
  });
  observer.report({"mean-field DCA", 0, 3});
  factorise_with_ridge(couplings);
  observer.report({"mean-field DCA", 1, 3});
  int status = 0;
  LAPACK_spotri("L", &couplings.order, couplings.row(0), &couplings.stride, &status);
}

/// U, such that U'U is the matrix of mean_field_covariance.
Tensor covariance_factor(const Workers& workers, const Variables& variables) {
  const int64_t order = variables.size();
  const int64_t depth = variables.depth();
  const double kept = 1 - mean_field_pseudocount;
  const Tensor factor = workers.memory.empty({depth + 1, order});
  std::vector<float> frequencies(order);
  for (int64_t v = 0; v < order; ++v) {
    frequencies[v] = static_cast<float>(variables[v].count / variables.total());
    factor.data()[depth * order + v] =
        static_cast<float>(std::sqrt(kept * mean_field_pseudocount * variables[v].members) *
                           (frequencies[v] - 1.0 / alphabet));
  }
  workers.each(depth, [&](int64_t row, int) {
    float* entries = factor.data() + row * order;
    const auto scale =
        static_cast<float>(std::sqrt(kept * variables.weight(row) / variables.total()));
    for (int64_t v = 0; v < order; ++v) entries[v] = -scale * frequencies[v];
    for (int64_t i = 0; i < variables.length(); ++i) entries[variables.at(row, i)] += scale;
  });
  return factor;
}

/// Right except on the diagonal, which no norm reads.
void invert_through_rows(const Workers& workers, const Variables& variables,
                         const SquareMatrix& couplings, const Observer& observer) {
  const Tensor factor = covariance_factor(workers, variables);
  const SquareMatrix gram(workers.memory, factor.dim(0));
  const int order = couplings.order;
  observer.report({"mean-field DCA", 0, 3});
  cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, gram.order, order, 1, factor.data(), order,
              0, gram.row(0), gram.stride);
  factorise_with_ridge(gram);
  cblas_strsm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, gram.order, order, 1,
              gram.row(0), gram.stride, factor.data(), order);
  observer.report({"mean-field DCA", 1, 3});
  cblas_ssyrk(CblasRowMajor, CblasUpper, CblasTrans, order, gram.order, -1 / mean_field_ridge,
              factor.data(), order, 0, couplings.row(0), couplings.stride);
}

}  // namespace

void mean_field_norms(const Workers& workers, const WeightedRows& rows, const Tensor& norms,
                      const Observer& observer) {
  const BlasThreads threads(workers.threads);
  const Variables variables(rows);
  const SquareMatrix couplings(workers.memory, variables.size());
  const bool shallow = 2 * variables.depth() < variables.size();
  (shallow ? invert_through_rows : invert_directly)(workers, variables, couplings, observer);
  fill_pairs(workers, norms, [&](int64_t i, int64_t j) {
    const Column& second = variables.column(j);
    float sum = 0;
    for (int u = variables.column(i).begin; u < variables.column(i).end; ++u) {
      const float* row = couplings.row(u);
      sum += std::inner_product(row + second.begin, row + second.end, row + second.begin, 0.0F);
    }
    return std::sqrt(sum);
  });
  observer.report({"mean-field DCA", 3, 3});
}

}  // namespace contactnet::cpu::alignment
