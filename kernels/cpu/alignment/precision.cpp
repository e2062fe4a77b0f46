// The precision matrix. The m states that a column lacks have equal rows in the covariance, so of
// the space that they span only their normalised sum meets the other columns. The rest of it is an
// eigenspace whose eigenvalue is their variance. That leaves one row for each variable.

#include <array>
#include <cmath>
#include <numeric>

#include <contactnet/kernels/cpu/alignment/operations.hpp>
#include <contactnet/kernels/cpu/alignment/spectrum.hpp>
#include <contactnet/kernels/cpu/alignment/variables.hpp>

namespace contactnet::cpu::alignment {
namespace {

void fill_covariance(const Workers& workers, const Variables& variables,
                     const SquareMatrix& covariance, const Observer& observer) {
  const double total = variables.total();
  std::vector<double> frequencies(variables.size());
  std::vector<double> scales(variables.size());
  for (int64_t v = 0; v < variables.size(); ++v) {
    frequencies[v] = smoothed_frequency(variables[v].count, total);
    scales[v] = std::sqrt(variables[v].members);
  }
  std::fill(covariance.row(variables.size()), covariance.row(covariance.order), 0.0F);
  visit_pair_counts(workers, variables, observer, [&](int u, const double* counts, int) {
    float* row = covariance.row(u);
    const int later = variables.column(variables[u].column).end;
    std::fill(row + u, row + later, 0.0F);
    std::fill(row + variables.size(), row + covariance.order, 0.0F);
    row[u] = static_cast<float>(smoothed_variance(frequencies[u]));
    for (int v = later; v < variables.size(); ++v) {
      const double pair = smoothed_pair_frequency(counts[v], total);
      row[v] = static_cast<float>(scales[u] * scales[v] *
                                  smoothed_covariance(pair, frequencies[u], frequencies[v]));
    }
  });
}

/// Writes the blocks of all 21 states from the lower triangle of the variables' matrix.
class Expansion {
 public:
  Expansion(const Variables& variables, const SquareMatrix& reduced)
      : variables_(variables), reduced_(reduced), shares_(variables.size()) {
    for (int64_t v = 0; v < variables.size(); ++v) shares_[v] = 1 / std::sqrt(variables[v].members);
  }

  /// For j < i.
  void write_pair(int64_t i, int64_t j, float* block, float* mirror) const {
    for (int a = 0; a < alphabet; ++a) {
      const int u = variables_.of_state(i, a);
      for (int b = 0; b < alphabet; ++b) {
        block[a * alphabet + b] = mirror[b * alphabet + a] = entry(u, variables_.of_state(j, b));
      }
    }
  }

  void write_diagonal(int64_t i, float* block) const {
    const double variance = smoothed_variance(smoothed_frequency(0, variables_.total()));
    const auto absent = static_cast<float>(precision_spectrum(variance));
    for (int a = 0; a < alphabet; ++a) {
      const int u = variables_.of_state(i, a);
      for (int b = 0; b < alphabet; ++b) {
        const int v = variables_.of_state(i, b);
        const float projector = u == v ? (a == b ? 1.0F : 0.0F) - shares_[u] * shares_[u] : 0;
        block[a * alphabet + b] = entry(std::max(u, v), std::min(u, v)) + absent * projector;
      }
    }
  }

 private:
  float entry(int u, int v) const { return reduced_.row(u)[v] * shares_[u] * shares_[v]; }

  const Variables& variables_;
  SquareMatrix reduced_;
  std::vector<float> shares_;
};

}  // namespace

void precision_matrix(const Workers& workers, const WeightedRows& rows, const Tensor& precision,
                      const Observer& observer) {
  const Variables variables(rows);
  const SquareMatrix matrix(workers.memory, round_up(variables.size(), band));
  fill_covariance(workers, variables, matrix, observer);
  apply_precision_spectrum(workers, matrix, observer);

  const Expansion expansion(variables, matrix);
  const int64_t length = variables.length();
  const auto block = [&](int64_t i, int64_t j) {
    return precision.data() + (i * length + j) * block_channels;
  };
  workers.each(length, [&](int64_t i, int) {
    for (int64_t j = 0; j < i; ++j) expansion.write_pair(i, j, block(i, j), block(j, i));
    expansion.write_diagonal(i, block(i, i));
  });
}

void block_norms(const Workers& workers, const Tensor& precision, const Tensor& norms) {
  const int64_t length = norms.dim(0);
  fill_pairs(workers, norms, [&](int64_t i, int64_t j) {
    const float* block = precision.data() + (i * length + j) * block_channels;
    std::array<float, alphabet - 1> sums{};
    for (int a = 1; a < alphabet; ++a) {
      const float* row = block + a * alphabet + 1;
      for (int b = 0; b < alphabet - 1; ++b) sums[b] += row[b] * row[b];
    }
    return std::sqrt(std::reduce(sums.begin(), sums.end()));
  });
}

void block_diagonal(const Tensor& precision, const Tensor& diagonal) {
  const int64_t length = diagonal.dim(0);
  for (int64_t i = 0; i < length; ++i) {
    const float* block = precision.data() + i * (length + 1) * block_channels;
    for (int a = 0; a < alphabet; ++a)
      diagonal.data()[i * alphabet + a] = block[a * (alphabet + 1)];
  }
}

}  // namespace contactnet::cpu::alignment
