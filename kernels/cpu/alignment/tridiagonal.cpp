// A function of a tridiagonal matrix T, in O(n^2) and without its eigenvectors. Cauchy's integral
// along a wedge round the positive axis gives g(max(x, 0)) - g(0), and the trapezoid rule in log|z|
// turns that into a sum of weight / (x - pole). Below its diagonal, each (T - pole)^-1 has rank
// one, a row being a multiple of the row above, so the sum over poles is a thin matrix product.

#include <cblas.h>

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cpu/alignment/spectrum.hpp>

namespace contactnet::cpu::alignment {
namespace {

using Complex = std::complex<double>;

// The poles run from 1e-6 to 3e8, halfway between the real axis and the branch points of g. The
// rule's error is about 14 exp(-pi^2 / (2 log_step)), or 1e-6.
constexpr int pole_count = 112;
constexpr double first_pole = 1e-6;
constexpr double log_step = 0.3;
constexpr int block_rows = 32;

/// One complex number a pole.
struct PerPole {
  std::array<float, pole_count> real;
  std::array<float, pole_count> imaginary;

  void set(int pole, Complex value) {
    real[pole] = flushed(static_cast<float>(value.real()));
    imaginary[pole] = flushed(static_cast<float>(value.imag()));
  }
  void multiply(const PerPole& factor) {
    for (int p = 0; p < pole_count; ++p) {
      const float product = real[p] * factor.real[p] - imaginary[p] * factor.imaginary[p];
      imaginary[p] = flushed(real[p] * factor.imaginary[p] + imaginary[p] * factor.real[p]);
      real[p] = flushed(product);
    }
  }
  float real_sum() const {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int p = 0; p < pole_count; ++p) sum += real[p];
    return sum;
  }
  /// Products decay into subnormal numbers, which are slow.
  static float flushed(float value) { return std::abs(value) < 1e-15F ? 0 : value; }
};

Complex reciprocal(Complex z) {
  return std::conj(z) / (z.real() * z.real() + z.imag() * z.imag());
}

/// The weighted resolvents R = weight (T - pole)^-1, by what generates them.
struct Resolvents {
  /// R[i, i]
  std::vector<PerPole> diagonals;
  /// R[i, j] / R[i - 1, j], for any j < i.
  std::vector<PerPole> ratios;
  /// The result's diagonal, whose terms cancel too much for single precision.
  std::vector<double> sums;

  Resolvents(std::span<const float> diagonal, std::span<const float> beside)
      : diagonals(diagonal.size()), ratios(diagonal.size()), sums(diagonal.size()) {
    double constant = precision_spectrum(0);
    for (int p = 0; p < pole_count; ++p) {
      const Complex pole = std::polar(first_pole * std::exp(p * log_step), std::numbers::pi / 4);
      const Complex weight = (ridge_inverse(pole) - precision_spectrum(0)) * pole *
                             Complex(0, -log_step / std::numbers::pi);
      // The arc that closes the wedge adds a constant: the one that makes the sum vanish at -1.
      constant += (weight / (1.0 + pole)).real();
      add_pole(p, pole, weight, diagonal, beside);
    }
    for (double& sum : sums) sum += constant;
  }

  /// Eliminates from the bottom and from the top; the pole's imaginary part keeps pivots from zero.
  void add_pole(int p, Complex pole, Complex weight, std::span<const float> diagonal,
                std::span<const float> beside) {
    const int64_t order = std::ssize(diagonal);
    std::vector<Complex> from_below(order);
    for (int64_t i = order - 1; i > 0; --i) {
      const double link = beside[i - 1];
      const Complex ratio = -link * reciprocal(double{diagonal[i]} - pole + from_below[i]);
      ratios[i].set(p, ratio);
      from_below[i - 1] = link * ratio;
    }
    Complex from_above = 0;
    for (int64_t i = 0; i < order; ++i) {
      const Complex pivot = double{diagonal[i]} - pole + from_above;
      const Complex entry = weight * reciprocal(pivot + from_below[i]);
      diagonals[i].set(p, entry);
      sums[i] += entry.real();
      if (i + 1 < order) from_above = -double{beside[i]} * beside[i] * reciprocal(pivot);
    }
  }
};

/// Fills a block on the diagonal. Afterwards diagonals[j] holds R[end - 1, j] for its columns.
void fill_diagonal_block(Resolvents& resolvents, int first, int end, const SquareMatrix& result) {
  for (int j = first; j < end; ++j) {
    result.row(j)[j] = static_cast<float>(resolvents.sums[j]);
    for (int i = j + 1; i < end; ++i) {
      resolvents.diagonals[j].multiply(resolvents.ratios[i]);
      result.row(i)[j] = resolvents.diagonals[j].real_sum();
    }
  }
}

/// Turns a block's ratios into R[i, j] / R[first - 1, j].
void accumulate_ratios(Resolvents& resolvents, int first, int end) {
  for (int i = first + 1; i < end; ++i) resolvents.ratios[i].multiply(resolvents.ratios[i - 1]);
}

/// Fills columns first..end below their diagonal blocks, carrying R down a block at a time.
void fill_below(Resolvents& resolvents, int first, int end, const SquareMatrix& result) {
  PerPole* carried = &resolvents.diagonals[first];
  for (int top = first + block_rows; top < result.order; top += block_rows) {
    const int rows = std::min(block_rows, result.order - top);
    const int columns = std::min(end, top) - first;
    // Re(a b) = Re a Re b - Im a Im b
    const PerPole& ratios = resolvents.ratios[top];
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, columns, pole_count, 1,
                ratios.real.data(), 2 * pole_count, carried->real.data(), 2 * pole_count, 0,
                result.row(top) + first, result.stride);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, columns, pole_count, -1,
                ratios.imaginary.data(), 2 * pole_count, carried->imaginary.data(), 2 * pole_count,
                1, result.row(top) + first, result.stride);
    for (int j = 0; j < columns; ++j) carried[j].multiply(resolvents.ratios[top + rows - 1]);
  }
}

}  // namespace

void tridiagonal_precision(const Workers& workers, std::span<const float> diagonal,
                           std::span<const float> beside, const SquareMatrix& result) {
  Resolvents resolvents(diagonal, beside);
  const auto each_run = [&](int size, const auto& body) {
    const BlasThreads single(1);
    workers.each(round_up(result.order, size) / size, [&](int64_t run, int) {
      body(static_cast<int>(run * size), std::min<int>((run + 1) * size, result.order));
    });
  };
  each_run(block_rows, [&](int first, int end) {
    fill_diagonal_block(resolvents, first, end, result);
    accumulate_ratios(resolvents, first, end);
  });
  each_run(4 * block_rows, [&](int first, int end) { fill_below(resolvents, first, end, result); });
}

}  // namespace contactnet::cpu::alignment
