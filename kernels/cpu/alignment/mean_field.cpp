// Mean-field DCA, with one row for each variable as in precision.cpp. The covariance is a ridge
// plus U'U, where U has a row for each sequence and one more. Limited by matrix products.

#include <cmath>
#include <numeric>

#include <contactnet/kernels/cpu/alignment/operations.hpp>
#include <contactnet/kernels/cpu/alignment/ridge.hpp>
#include <contactnet/kernels/cpu/alignment/variables.hpp>

namespace contactnet::cpu::alignment {
namespace {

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
  invert_with_ridge(couplings, mean_field_ridge, observer);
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

}  // namespace

void mean_field_norms(const Workers& workers, const WeightedRows& rows, const Tensor& norms,
                      const Observer& observer) {
  const BlasThreads threads(workers.threads);
  const Variables variables(rows);
  const SquareMatrix couplings(workers.memory, variables.size());
  const bool shallow = suits_woodbury(variables.depth(), variables.size());
  if (shallow) {
    invert_through_rows(workers, covariance_factor(workers, variables), mean_field_ridge, couplings,
                        observer);
  } else {
    invert_directly(workers, variables, couplings, observer);
  }
  fill_pairs(workers, norms, [&](int64_t i, int64_t j) {
    const Column& second = variables.column(j);
    float sum = 0;
    for (int u = variables.column(i).begin; u < variables.column(i).end; ++u) {
      const float* row = couplings.row(u);
      sum += std::inner_product(row + second.begin, row + second.end, row + second.begin, 0.0F);
    }
    return std::sqrt(sum);
  });
}

}  // namespace contactnet::cpu::alignment
