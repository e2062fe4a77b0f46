#include "tests/kernels/naive_alignment.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace contactnet::test {
namespace {

constexpr int q = state_count;
using Matrix = std::vector<double>;

template <typename Entry>
Matrix square(int order, const Entry& entry) {
  Matrix matrix(order * order);
  for (int k = 0; k < order * order; ++k) matrix[k] = entry(k / order, k % order);
  return matrix;
}

/// [L, L] of finish(the sum of term(u, v) over a block's states from `first`), off the diagonal.
template <typename Term, typename Finish = std::identity>
Tensor block_sums(int length, int first, const Term& term, const Finish& finish = {}) {
  Tensor sums = Tensor::zeros({length, length});
  for (int k = 0; k < length * length; ++k) {
    const int i = k / length;
    const int j = k % length;
    double sum = 0;
    for (int a = first; a < q && i != j; ++a) {
      for (int b = first; b < q; ++b) sum += term(i * q + a, j * q + b);
    }
    sums.data()[k] = static_cast<float>(finish(sum));
  }
  return sums;
}

double root(double square) {
  return std::sqrt(square);
}

/// Applies `function` to the eigenvalues, by one-sided Jacobi rotations on the matrix + 2 I.
template <typename Function>
Matrix spectral(Matrix rows, int order, const Function& function) {
  constexpr double shift = 2;
  const auto dot = [&](int u, int v) {
    return std::transform_reduce(&rows[u * order], rows.data() + (u + 1) * order, &rows[v * order],
                                 0.0);
  };
  for (int k = 0; k < order; ++k) rows[k * order + k] += shift;
  for (bool rotated = true; std::exchange(rotated, false);) {
    for (int k = 0; k < order * order; ++k) {
      const int u = k / order;
      const int v = k % order;
      if (u >= v || std::abs(dot(u, v)) < 1e-10) continue;
      const double angle = std::atan(2 * dot(u, v) / (dot(u, u) - dot(v, v))) / 2;
      const double cosine = std::cos(angle);
      const double sine = std::sin(angle);
      for (int c = 0; c < order; ++c) {
        double& x = rows[u * order + c];
        double& y = rows[v * order + c];
        y = cosine * y - sine * std::exchange(x, cosine * x + sine * y);
      }
      rotated = true;
    }
  }
  std::vector<double> scales(order);
  for (int k = 0; k < order; ++k) scales[k] = function(root(dot(k, k)) - shift) / dot(k, k);
  return square(order, [&](int u, int v) {
    double sum = 0;
    for (int k = 0; k < order; ++k) sum += rows[k * order + u] * scales[k] * rows[k * order + v];
    return sum;
  });
}

}  // namespace

NaiveFeatures::NaiveFeatures(const Alignment& alignment, std::span<const float> weights)
    : alignment_(alignment),
      weights_(weights),
      length_(static_cast<int>(alignment.length())),
      order_(q * length_),
      counts_(order_ * order_) {
  for (int64_t r = 0; r < alignment.depth(); ++r) {
    const auto row = alignment.row(r);
    total_ += weights[r];
    for (int i = 0; i < length_; ++i) {
      for (int j = 0; j < length_; ++j) {
        counts_[(i * q + row[i]) * order_ + j * q + row[j]] += weights[r];
      }
    }
  }
}

Tensor NaiveFeatures::precision() const {
  const auto f = [&](int u) { return (count(u, u) + 1) / (total_ + q); };
  const Matrix covariance = square(order_, [&](int u, int v) {
    if (u / q == v / q) return u == v ? f(u) * (1 - f(u)) : 0;
    return (count(u, v) + 1.0 / q) / (total_ + q) - f(u) * f(v);
  });
  const Matrix matrix = spectral(covariance, order_, [](double x) {
    const double y = std::max(x, 0.0);
    return 2 / (y + std::sqrt(y * y + 8 * std::exp(-6.0)));
  });
  Tensor result = Tensor::zeros({1, length_, length_, q * q});
  for (int k = 0; k < order_ * order_; ++k) {
    const int u = k / order_;
    const int v = k % order_;
    result.data()[((u / q * length_ + v / q) * q + u % q) * q + v % q] =
        static_cast<float>(matrix[k]);
  }
  return result;
}

Tensor NaiveFeatures::mean_field_norms() const {
  const auto f = [&](int u) { return 0.5 * count(u, u) / total_ + 0.5 / q; };
  // The gap is left out: its rows are zero, and stay so in the pseudo-inverse.
  const Matrix covariance = square(order_, [&](int u, int v) {
    if (u % q == 0 || v % q == 0) return 0.0;
    if (u / q == v / q) return (u == v ? f(u) : 0) - f(u) * f(v);
    return 0.5 * count(u, v) / total_ + 0.5 / (q * q) - f(u) * f(v);
  });
  const Matrix inverse =
      spectral(covariance, order_, [](double x) { return x > 1e-7 ? 1 / x : 0; });
  const auto centre_rows = [&](const Matrix& matrix) {
    return square(order_, [&](int v, int u) {
      const double* line = &matrix[u * order_ + v / q * q];
      return line[v % q] - std::reduce(line, line + q) / q;
    });
  };
  const Matrix zero_sum = centre_rows(centre_rows(inverse));
  return block_sums(
      length_, 0, [&](int u, int v) { return std::pow(zero_sum[u * order_ + v], 2); }, root);
}

Tensor NaiveFeatures::information() const {
  const auto f = [&](int u) { return (count(u, u) + 1) / (total_ + q); };
  return block_sums(length_, 1, [&](int u, int v) {
    const double pair = (count(u, v) + 1.0 / q) / (total_ + q);
    return pair * std::log(pair / (f(u) * f(v)));
  });
}

Tensor NaiveFeatures::potential(const Tensor& energies) const {
  return block_sums(length_, 0, [&](int u, int v) {
    return energies.data()[u % q * q + v % q] * count(u, v) / total_;
  });
}

double NaiveFeatures::potts_value(const Matrix& model, Matrix& gradient) const {
  const double penalty = 0.2 * (length_ - 1);
  double value = 0;
  for (int k = 0; k < order_ * order_; ++k) {
    const bool field = k % (order_ + 1) == 0;
    value += (field ? 0.01 : penalty / 2) * model[k] * model[k];
    gradient[k] = 2 * (field ? 0.01 : penalty) * model[k];
  }
  for (int64_t r = 0; r < alignment_.depth(); ++r) {
    const auto row = alignment_.row(r);
    for (int i = 0; i < length_; ++i) {
      const auto partner = [&](int a, int j) { return j * q + (j == i ? a : row[j]); };
      std::array<double, q> odds{};
      for (int a = 0; a < q; ++a) {
        for (int j = 0; j < length_; ++j) odds[a] += model[(i * q + a) * order_ + partner(a, j)];
        odds[a] = std::exp(odds[a]);
      }
      const double sum = std::reduce(odds.begin(), odds.end());
      value -= weights_[r] * std::log(odds[row[i]] / sum);
      for (int a = 0; a < q; ++a) {
        const double residual = weights_[r] * (odds[a] / sum - (a == row[i] ? 1 : 0));
        for (int j = 0; j < length_; ++j) {
          gradient[(i * q + a) * order_ + partner(a, j)] += residual;
          if (j != i) gradient[partner(a, j) * order_ + i * q + a] += residual;
        }
      }
    }
  }
  return value;
}

NaiveFeatures::PottsFit NaiveFeatures::potts() const {
  // Gradient descent with Nesterov's momentum, for a curvature from 0.02 to 1 / step.
  const double step = 1 / (0.4 * length_ * (total_ + 1));
  const double momentum = 1 - 2 * std::sqrt(0.02 * step);
  Matrix model(order_ * order_);
  Matrix settled = model;
  Matrix gradient = model;
  double value = 0;
  for (int iteration = 0; iteration < 12 / std::sqrt(0.02 * step); ++iteration) {
    value = potts_value(model, gradient);
    for (size_t k = 0; k < model.size(); ++k) {
      const double next = model[k] - step * gradient[k];
      model[k] = next + momentum * (next - std::exchange(settled[k], next));
    }
  }
  const auto coupling = [&](int u, int v) { return model[u * order_ + v]; };
  const Tensor sums = block_sums(length_, 0, coupling);
  const auto centred_square = [&](int u, int v) {
    return std::pow(coupling(u, v) - sums.data()[u / q * length_ + v / q] / (q * q), 2);
  };
  return {value, block_sums(length_, 1, centred_square, root)};
}

Tensor naive_weights(const Alignment& alignment, std::span<const int> thresholds) {
  const int64_t depth = alignment.depth();
  Tensor weights = Tensor::zeros({std::ssize(thresholds), depth});
  for (int64_t r = 0; r < depth; ++r) {
    const auto row = alignment.row(r);
    for (int64_t other = 0; other < depth; ++other) {
      const int matches = std::inner_product(row.begin(), row.end(), alignment.row(other).begin(),
                                             0, std::plus(), std::equal_to());
      for (size_t t = 0; t < thresholds.size(); ++t) {
        weights.data()[t * depth + r] += matches >= thresholds[t] ? 1 : 0;
      }
    }
  }
  for (float& weight : weights.values()) weight = 1 / weight;
  return weights;
}

}  // namespace contactnet::test
