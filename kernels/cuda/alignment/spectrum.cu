// A function of a symmetric matrix from 26 products on tensor cores, with no eigenvectors.
//
// 1. U = S (S + c I)^-1 has its eigenvalues in (-1, 1) however large those of S are, with the same
//    signs. So the steps below are the same for every alignment.
// 2. Newton-Schulz steps give sign(U), and so Y = max(U, 0). They mend their own rounding, and run
//    in plain float16.
// 3. What remains of precision_spectrum is smooth in Y, and twelve Chebyshev terms give it.

#include <contactnet/kernels/cuda/alignment/spectrum.hpp>

#include <array>
#include <cmath>
#include <initializer_list>
#include <numbers>
#include <vector>

#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cuda/alignment/inverse.hpp>
#include <contactnet/kernels/cuda/alignment/tiles.cuh>

namespace contactnet::cuda {
namespace {

/// Eigenvalues of U nearer to zero than this may get any sign.
constexpr double sign_resolution = 1e-3;
constexpr double sign_tolerance = 1e-4;

/// The series is one in T_4, whose coefficients are combinations of T_0 to T_3.
constexpr int block = 4;
constexpr int blocks = 3;
using Series = std::array<std::array<float, block>, blocks>;

/// The factors a of the steps x <- a x (3 - a^2 x^2) / 2 that take [sign_resolution, 1] to 1. Each
/// sends both ends of what is left to one value; but a large eigenvalue sent too near zero would
/// lose its sign to rounding, so early steps are those for a narrower range.
std::vector<float> sign_steps() {
  constexpr double safe_lowest = 0.05;
  std::vector<float> factors;
  for (double lowest = sign_resolution; lowest < 1 - sign_tolerance;) {
    const double low = std::max(lowest, safe_lowest);
    factors.push_back(std::sqrt(3 / (1 + low + low * low)));
    const double x = factors.back() * lowest;
    lowest = x * (3 - x * x) / 2;
  }
  return factors;
}

/// precision_spectrum in t = 2 y - 1, as the sum over j of q_j(t) T_j(T_4(t)), after Paterson and
/// Stockmeyer. It uses 2 T_r T_4j = T_(4j + r) + T_(4j - r), from the top down.
Series precision_series() {
  constexpr int nodes = 64;
  std::array<double, block * blocks> coefficients{};
  for (int node = 0; node < nodes; ++node) {
    const double angle = std::numbers::pi * (node + 0.5) / nodes;
    const double y = (std::cos(angle) + 1) / 2;
    const double value = precision_spectrum(covariance_shift * y / (1 - y));
    for (int k = 0; k < block * blocks; ++k) {
      coefficients[k] += value * std::cos(k * angle) * (k == 0 ? 1 : 2) / nodes;
    }
  }
  Series series{};
  for (int k = block * blocks - 1; k >= 0; --k) {
    const int r = k % block;
    const bool shared = r > 0 && k > block;
    series[k / block][r] = static_cast<float>((shared ? 2 : 1) * coefficients[k]);
    if (shared) coefficients[k - 2 * r] -= coefficients[k];
  }
  return series;
}

struct Term {
  float factor;
  SplitMatrix matrix;
};

/// of_product * product + of_identity * I + the terms.
struct Sum {
  static constexpr int most_terms = 4;

  Matrix product;
  float of_product;
  float of_identity;
  int count;
  Term terms[most_terms];

  __device__ float operator()(int64_t u, int64_t v) const {
    float sum = of_product * product(u, v) + (u == v ? of_identity : 0);
#pragma unroll
    for (int k = 0; k < most_terms; ++k) {
      if (k < count) sum += terms[k].factor * terms[k].matrix.get(u, v);
    }
    return sum;
  }
};

/// Symmetric matrices that commute. Each product waits in one float32 matrix to be summed.
class Expansion {
 public:
  Expansion(Gpu& gpu, const Matrix& product, const Observer& observer)
      : gpu_(gpu), product_(product), observer_(observer) {}

  Tensor run() {
    report_stage();
    invert_lower(gpu_, product_);
    Tensor storage = room(Halves::two);
    const SplitMatrix matrix = SplitMatrix::of(storage);
    sum(matrix, -covariance_shift, 1);
    clamp(matrix);
    sum_series(matrix);
    report_stage();
    return storage;
  }

 private:
  /// Replaces U with 2 max(U, 0) - I.
  void clamp(const SplitMatrix& u) {
    const std::array storage{room(Halves::two), room(Halves::one)};
    const SplitMatrix sign = SplitMatrix::of(storage[0]);
    const SplitMatrix square = SplitMatrix::of(storage[1]);
    SplitMatrix last = u;
    for (const float a : sign_steps_) {
      report_stage();
      multiply(last.rounded(), last.rounded());
      sum(square, 1, 0);
      multiply(last.rounded(), square);
      sum(sign, -a * a * a / 2, 0, {{3 * a / 2, last}});
      last = sign;
    }
    multiply(u, sign.rounded());
    sum(u, 1, -1, {{1, u}});
  }

  /// Replaces T_1 with the series, by Clenshaw's recurrence in T_4. Only T_2's coefficient is large
  /// enough to need a product of 22 bits.
  void sum_series(const SplitMatrix& t1) {
    report_stage();
    const std::array storage{room(Halves::two), room(Halves::one), room(Halves::one),
                             room(Halves::one), room(Halves::one)};
    const SplitMatrix t2 = SplitMatrix::of(storage[0]);
    const SplitMatrix t3 = SplitMatrix::of(storage[1]);
    const SplitMatrix t4 = SplitMatrix::of(storage[2]);
    const SplitMatrix b1 = SplitMatrix::of(storage[3]);
    const SplitMatrix b2 = SplitMatrix::of(storage[4]);
    multiply(t1, t1);
    sum(t2, 2, -1);
    multiply(t1.rounded(), t2.rounded());
    sum(t3, 2, 0, {{-1, t1}});
    multiply(t2.rounded(), t2.rounded());
    sum(t4, 2, -1);

    const auto [q0, q1, q2] = precision_series();
    sum(b2, 0, q2[0], {{q2[1], t1}, {q2[2], t2}, {q2[3], t3}});
    multiply(t4, b2);
    sum(b1, 2, q1[0], {{q1[1], t1}, {q1[2], t2}, {q1[3], t3}});
    multiply(t4, b1);
    sum(t1, 1, q0[0], {{q0[1], t1}, {q0[2], t2}, {q0[3], t3}, {-1, b2}});
  }

  Tensor room(Halves halves) { return split_storage(gpu_, halves, product_.rows, product_.rows); }

  void multiply(const SplitMatrix& left, const SplitMatrix& right) {
    multiply_lower(gpu_, left, right, product_);
  }

  /// The target may be one of the terms.
  void sum(const SplitMatrix& target, float of_product, float of_identity,
           std::initializer_list<Term> terms = {}) {
    Sum entry{product_, of_product, of_identity, static_cast<int>(terms.size())};
    std::copy(terms.begin(), terms.end(), entry.terms);
    fill_symmetric(gpu_, entry, target);
  }

  void report_stage() {
    gpu_.report(observer_, {"precision matrix", stages_done_++, std::ssize(sign_steps_) + 2});
  }

  Gpu& gpu_;
  Matrix product_;
  const Observer& observer_;
  std::vector<float> sign_steps_ = sign_steps();
  int64_t stages_done_ = 0;
};

}  // namespace

Tensor precision_of(Gpu& gpu, const Matrix& shifted, const Observer& observer) {
  return Expansion(gpu, shifted, observer).run();
}

}  // namespace contactnet::cuda
