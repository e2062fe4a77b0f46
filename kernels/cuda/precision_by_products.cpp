// Two stages. Newton-Schulz steps give sign(S), and so Y = max(S, 0) = (S + S sign(S)) / 2. What
// remains of precision_spectrum is smooth, and a Chebyshev series in Y gives it.

#include <contactnet/kernels/cuda/precision_by_products.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include <contactnet/core/numbers.hpp>
#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cuda/product.hpp>
#include <contactnet/kernels/cuda/vectors.hpp>

namespace contactnet::cuda {
namespace {

/// Eigenvalues nearer to zero than this may get any sign.
constexpr double sign_resolution = 1e-4;
constexpr double sign_tolerance = 1e-6;
constexpr double series_tolerance = 1e-6;
/// The series is one in T_4, whose coefficients are combinations of T_0 to T_3.
constexpr int block = 4;

using Block = std::array<float, block>;

/// No less than the size of any eigenvalue: the fourth root of the sum of their fourth powers.
double spectral_bound(Gpu& gpu, const Tensor& matrix) {
  const Tensor square = gpu.empty_like(matrix);
  multiply_into(gpu, matrix, matrix, square);
  const double bound = std::pow(dot_products(gpu, square, {&square, 1})[0], 0.25);
  return std::max(1.01 * bound, 1.0);
}

/// The factors a of the steps x <- a x (3 - a^2 x^2) / 2 that take all of [lowest, 1] to 1. Each
/// sends both ends of what is left to one value; but a large eigenvalue sent too near zero would
/// lose its sign to rounding, so early steps are those for a narrower range.
std::vector<double> sign_steps(double lowest) {
  constexpr double safe_lowest = 0.05;
  std::vector<double> factors;
  while (lowest < 1 - sign_tolerance) {
    const double low = std::max(lowest, safe_lowest);
    factors.push_back(std::sqrt(3 / (1 + low + low * low)));
    const double x = factors.back() * lowest;
    lowest = x * (3 - x * x) / 2;
  }
  return factors;
}

/// Of precision_spectrum over [0, bound], to a whole number of blocks.
std::vector<double> chebyshev_coefficients(double bound) {
  constexpr int nodes = 1024;
  std::vector<double> coefficients(nodes);
  for (int node = 0; node < nodes; ++node) {
    const double angle = std::numbers::pi * (node + 0.5) / nodes;
    const double value = precision_spectrum(bound * (std::cos(angle) + 1) / 2);
    for (int k = 0; k < nodes; ++k) coefficients[k] += value * std::cos(k * angle) * 2 / nodes;
  }
  coefficients[0] /= 2;
  int kept = nodes;
  while (kept > block && std::abs(coefficients[kept - 1]) < series_tolerance) --kept;
  coefficients.resize(round_up(kept, block));
  return coefficients;
}

/// Rewrites the series as the sum over j of q_j(x) T_j(T_4(x)), after Paterson and Stockmeyer. It
/// uses 2 T_r T_4j = T_(4j + r) + T_(4j - r), from the top down.
std::vector<Block> regroup(std::vector<double> coefficients) {
  std::vector<Block> blocks(coefficients.size() / block);
  for (int k = static_cast<int>(coefficients.size()) - 1; k >= 0; --k) {
    const int r = k % block;
    const bool split = r > 0 && k > block;
    blocks[k / block][r] = static_cast<float>((split ? 2 : 1) * coefficients[k]);
    if (split) coefficients[k - 2 * r] -= coefficients[k];
  }
  return blocks;
}

class Expansion {
 public:
  Expansion(Gpu& gpu, double bound, const Observer& observer)
      : gpu_(gpu),
        observer_(observer),
        bound_(static_cast<float>(bound)),
        sign_steps_(sign_steps(sign_resolution / bound)),
        blocks_(regroup(chebyshev_coefficients(bound))) {}

  /// Replaces S by 2 max(S, 0) / bound - I, whose eigenvalues are in [-1, 1].
  void clamp_and_scale(const Tensor& matrix) {
    Tensor sign = gpu_.empty_like(matrix);
    Tensor next = gpu_.empty_like(matrix);
    const Tensor square = gpu_.empty_like(matrix);
    combine(gpu_, std::array{1 / bound_}, {&matrix, 1}, sign);
    for (const double a : sign_steps_) {
      multiply_into(gpu_, sign, sign, square, {.transpose = Transpose::left});
      gpu_.memory().copy(sign, next);
      multiply_into(
          gpu_, sign, square, next,
          {.factor = static_cast<float>(-a * a * a / 2), .kept = static_cast<float>(3 * a / 2)});
      std::swap(sign, next);
      report_step();
    }
    multiply_into(gpu_, sign, matrix, square, {.transpose = Transpose::left});
    combine(gpu_, std::array{1 / bound_, 1 / bound_}, std::array{matrix, square}, matrix);
    add_to_diagonal(gpu_, -1, matrix);
  }

  /// By Clenshaw's recurrence in T_4: b_j = q_j + 2 T_4 b_(j+1) - b_(j+2), without the 2 for j = 0.
  Tensor sum_series(const Tensor& t1) {
    const Tensor t2 = doubled(t1);
    const Tensor t3 = gpu_.memory().clone(t1);
    multiply_into(gpu_, t1, t2, t3, {.factor = 2, .kept = -1});
    const Tensor t4 = doubled(t2);
    Tensor last = gpu_.memory().zeros(t1.shape());
    Tensor before = gpu_.memory().zeros(t1.shape());
    for (int64_t j = std::ssize(blocks_) - 1; j >= 0; --j) {
      const Block& q = blocks_[j];
      combine(gpu_, std::array{q[1], q[2], q[3], -1.0F}, std::array{t1, t2, t3, before}, before);
      add_to_diagonal(gpu_, q[0], before);
      multiply_into(gpu_, t4, last, before, {.factor = j == 0 ? 1.0F : 2.0F, .kept = 1});
      std::swap(last, before);
      report_step();
    }
    return last;
  }

 private:
  /// T_2k from T_k.
  Tensor doubled(const Tensor& polynomial) {
    Tensor result = gpu_.empty_like(polynomial);
    multiply_into(gpu_, polynomial, polynomial, result, {.factor = 2});
    add_to_diagonal(gpu_, -1, result);
    return result;
  }

  void report_step() {
    gpu_.synchronise();
    observer_.report({"precision matrix", ++done_, std::ssize(sign_steps_) + std::ssize(blocks_)});
  }

  Gpu& gpu_;
  const Observer& observer_;
  float bound_;
  std::vector<double> sign_steps_;
  std::vector<Block> blocks_;
  int64_t done_ = 0;
};

}  // namespace

Tensor precision_by_products(Gpu& gpu, const Tensor& covariance, const Observer& observer) {
  Expansion expansion(gpu, spectral_bound(gpu, covariance), observer);
  expansion.clamp_and_scale(covariance);
  return expansion.sum_series(covariance);
}

}  // namespace contactnet::cuda
