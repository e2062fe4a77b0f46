// A function of a band matrix B in O(n^2), without eigenvectors: as partial fractions it is a sum
// of resolvents R = weight (B - pole)^-1. B is tridiagonal in blocks, so eliminating from the
// bottom gives, for each pole, ratios with R[i, j] = ratio[i] R[i - 1, j] below the diagonal. That
// runs in double precision; carrying R down each column runs in single, and stops once it has
// decayed.

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <contactnet/kernels/cpu/alignment/partial_fractions.hpp>
#include <contactnet/kernels/cpu/alignment/spectrum.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/alignment/band_function.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/alignment/block-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::alignment::HWY_NAMESPACE {
namespace {

constexpr float negligible = 3e-8F;

template <typename T>
struct alignas(64) Part : std::array<T, block_size> {};

template <typename T>
struct ComplexBlock {
  Part<T> real;
  Part<T> imaginary;
};

template <Into into, typename T>
HWY_INLINE void multiply(const ComplexBlock<T>& left, const ComplexBlock<T>& right,
                         ComplexBlock<T>& result) {
  multiply_block<into>(plain(left.real.data()), right.real.data(), result.real.data());
  multiply_block<Into::subtract>(plain(left.imaginary.data()), right.imaginary.data(),
                                 result.real.data());
  multiply_block<into>(plain(left.real.data()), right.imaginary.data(), result.imaginary.data());
  multiply_block<Into::add>(plain(left.imaginary.data()), right.real.data(),
                            result.imaginary.data());
}

/// line -= factor * pivot, for rows of complex blocks.
HWY_INLINE void subtract_row(double real, double imaginary, const ComplexBlock<double>& from,
                             int pivot, ComplexBlock<double>& block, int row) {
  const hn::CappedTag<double, band> d;
  for (size_t k = 0; k < band; k += hn::Lanes(d)) {
    const auto x = hn::Load(d, &from.real[pivot * band + k]);
    const auto y = hn::Load(d, &from.imaginary[pivot * band + k]);
    double* re = &block.real[row * band + k];
    double* im = &block.imaginary[row * band + k];
    const auto a = hn::Set(d, real);
    const auto b = hn::Set(d, imaginary);
    hn::Store(hn::MulAdd(b, y, hn::NegMulAdd(a, x, hn::Load(d, re))), d, re);
    hn::Store(hn::NegMulAdd(b, x, hn::NegMulAdd(a, y, hn::Load(d, im))), d, im);
  }
}

/// Gauss-Jordan. The imaginary part is definite, which keeps the pivots from zero.
void invert(ComplexBlock<double>& block) {
  for (int p = 0; p < band; ++p) {
    const int corner = p * band + p;
    const double x = block.real[corner];
    const double y = block.imaginary[corner];
    const double scale = 1 / (x * x + y * y);
    std::array<double, band> real;
    std::array<double, band> imaginary;
    for (int row = 0; row < band; ++row) {
      real[row] = std::exchange(block.real[row * band + p], row == p ? 1 : 0);
      imaginary[row] = std::exchange(block.imaginary[row * band + p], 0);
    }
    for (int k = p * band; k < (p + 1) * band; ++k) {
      const double scaled = (block.real[k] * x + block.imaginary[k] * y) * scale;
      block.imaginary[k] = (block.imaginary[k] * x - block.real[k] * y) * scale;
      block.real[k] = scaled;
    }
    for (int row = 0; row < band; ++row) {
      if (row != p) subtract_row(real[row], imaginary[row], block, p, block, row);
    }
  }
}

template <typename From, typename To>
void convert(const ComplexBlock<From>& source, ComplexBlock<To>& target) {
  copy_block(plain(source.real.data()), target.real.data());
  copy_block(plain(source.imaginary.data()), target.imaginary.data());
}

/// One pole's R[i, i] and ratio[i].
template <typename T>
struct Generator {
  ComplexBlock<T> diagonal;
  ComplexBlock<T> ratio;
};

/// The band's blocks (i, i) and (i, i - 1).
struct BandRow {
  Part<double> diagonal;
  Part<double> link;
};

std::vector<BandRow> read_band(const SquareMatrix& matrix) {
  std::vector<BandRow> rows(matrix.order / band);
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (int r = 0; r < band; ++r) {
      for (int c = r; c < band; ++c) {
        rows[i].diagonal[r * band + c] = rows[i].diagonal[c * band + r] =
            matrix.row(i * band + r)[i * band + c];
        if (i > 0) rows[i].link[r * band + c] = matrix.row((i - 1) * band + c)[i * band + r];
      }
    }
  }
  return rows;
}

/// Leaves the ratios, and in place of each diagonal the inverse of its Schur complement.
void eliminate_upwards(const std::vector<BandRow>& rows, double height, Generator<double>* exact) {
  for (int64_t i = std::ssize(rows) - 1; i >= 0; --i) {
    ComplexBlock<double>& pivot = exact[i].diagonal;
    pivot = {rows[i].diagonal, {}};
    for (int k = 0; k < band; ++k) pivot.imaginary[k * band + k] = -height;
    if (i + 1 < std::ssize(rows)) {
      const auto link = turned(rows[i + 1].link.data());
      multiply_block<Into::add>(link, exact[i + 1].ratio.real.data(), pivot.real.data());
      multiply_block<Into::add>(link, exact[i + 1].ratio.imaginary.data(), pivot.imaginary.data());
    }
    invert(pivot);
    ComplexBlock<double>& ratio = exact[i].ratio = {};
    const double* link = rows[i].link.data();
    multiply_block<Into::subtract>(plain(pivot.real.data()), link, ratio.real.data());
    multiply_block<Into::subtract>(plain(pivot.imaginary.data()), link, ratio.imaginary.data());
  }
}

/// R[i, i] = weight * (inverse Schur complement) + ratio R[i - 1, i - 1] ratio'
void substitute_downwards(int64_t blocks, std::complex<double> weight,
                          const Generator<double>* exact, Generator<float>* rounded) {
  ComplexBlock<double> diagonal{};
  ComplexBlock<double> below;
  ComplexBlock<double> above;
  for (int64_t i = 0; i < blocks; ++i) {
    multiply<Into::assign>(exact[i].ratio, diagonal, below);
    copy_block(turned(below.real.data()), above.real.data());
    copy_block(turned(below.imaginary.data()), above.imaginary.data());
    multiply<Into::assign>(exact[i].ratio, above, diagonal);
    for (int row = 0; row < band; ++row) {
      subtract_row(-weight.real(), -weight.imag(), exact[i].diagonal, row, diagonal, row);
    }
    convert(diagonal, rounded[i].diagonal);
    convert(exact[i].ratio, rounded[i].ratio);
  }
}

/// Adds a block's real part to `sum`, and tells whether the block still matters.
HWY_INLINE bool accumulate(const ComplexBlock<float>& block, Part<float>& sum) {
  const hn::CappedTag<float, band> d;
  auto largest = hn::Zero(d);
  for (size_t k = 0; k < block_size; k += hn::Lanes(d)) {
    const auto real = hn::Load(d, &block.real[k]);
    hn::Store(hn::Add(hn::Load(d, &sum[k]), real), d, &sum[k]);
    largest = hn::Max(largest, hn::Max(hn::Abs(real), hn::Abs(hn::Load(d, &block.imaginary[k]))));
  }
  return hn::ReduceMax(d, largest) > negligible;
}

void carry_down(const Generator<float>* generators, int64_t j, int64_t blocks, Part<float>* sums) {
  std::array<ComplexBlock<float>, 2> carried;
  carried[j % 2] = generators[j].diagonal;
  for (int64_t i = j; accumulate(carried[i % 2], sums[i]) && i + 1 < blocks; ++i) {
    multiply<Into::assign>(generators[i + 1].ratio, carried[i % 2], carried[(i + 1) % 2]);
  }
}

void write_column(const Part<float>* sums, int64_t j, float constant, const SquareMatrix& matrix) {
  for (int row = 0; row < band; ++row) {
    float* target = matrix.row(j * band + row) + j * band;
    std::copy_n(&sums[j][row * band], row + 1, target);
    target[row] += constant;
  }
  for (int64_t i = j + 1; i < matrix.order / band; ++i) {
    copy_block(plain(sums[i].data()), matrix.row(i * band) + j * band, matrix.stride);
  }
}

template <typename T>
Tensor storage_for(Memory& memory, int64_t rows, int64_t count) {
  return memory.empty({rows, count, sizeof(T)}, DType::uint8);
}

void sum_resolvents(const Workers& workers, const SquareMatrix& matrix,
                    const PartialFractions& fractions) {
  const std::vector<BandRow> rows = read_band(matrix);
  const int64_t blocks = std::ssize(rows);
  const int64_t poles = std::ssize(fractions.terms);
  const Tensor generators = storage_for<Generator<float>>(workers.memory, poles, blocks);
  const Tensor scratch = storage_for<Generator<double>>(workers.memory, workers.threads, blocks);
  const auto of_pole = [&](int64_t p) {
    return static_cast<Generator<float>*>(generators.data<void>()) + p * blocks;
  };
  const auto of_thread = [&](int t) {
    return static_cast<Generator<double>*>(scratch.data<void>()) + t * blocks;
  };

  workers.each(poles, [&](int64_t p, int thread) {
    eliminate_upwards(rows, fractions.terms[p].height, of_thread(thread));
    substitute_downwards(blocks, fractions.terms[p].weight, of_thread(thread), of_pole(p));
  });
  workers.each(blocks, [&](int64_t j, int thread) {
    auto* sums = reinterpret_cast<Part<float>*>(of_thread(thread));
    std::fill(sums + j, sums + blocks, Part<float>{});
    for (int64_t p = 0; p < poles; ++p) carry_down(of_pole(p), j, blocks, sums);
    write_column(sums, j, static_cast<float>(fractions.constant), matrix);
  });
}

}  // namespace
}  // namespace contactnet::cpu::alignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu::alignment {

HWY_EXPORT(sum_resolvents);

void apply_to_band(const Workers& workers, const SquareMatrix& matrix) {
  static const PartialFractions fractions = fit_precision_spectrum();
  HWY_DYNAMIC_DISPATCH(sum_resolvents)(workers, matrix, fractions);
}

}  // namespace contactnet::cpu::alignment
#endif
