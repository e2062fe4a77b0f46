// The function has a kink at zero and branch cuts along the imaginary axis, so poles on that axis
// that crowd towards zero approximate it well. Their weights are a least-squares fit.

#include <contactnet/kernels/cpu/alignment/partial_fractions.hpp>

#include <lapack.h>

#include <cmath>

#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>

namespace contactnet::cpu::alignment {
namespace {

constexpr int pole_count = 32;

/// Evenly spaced in a logarithm that is squeezed near 0.1, where the function bends.
double pole_height(int pole) {
  constexpr double lowest = 1e-6;
  constexpr double highest = 100;
  const auto squeezed = [](double share) {
    return share + 3 * (std::pow(share - 0.65, 3) + std::pow(0.65, 3));
  };
  return lowest * std::pow(highest / lowest, squeezed(pole / (pole_count - 1.0)) / squeezed(1));
}

std::vector<double> sample_points() {
  std::vector<double> points;
  for (int step = 0; step < 150; ++step) {
    const double size = 1e-7 * std::exp(0.163 * step);
    points.push_back(size);
    if (size < 1.3) points.push_back(-size);
  }
  return points;
}

}  // namespace

PartialFractions fit_precision_spectrum() {
  const std::vector<double> points = sample_points();
  std::vector<double> basis;
  for (int pole = 0; pole < pole_count; ++pole) {
    const double height = pole_height(pole);
    for (const double x : points) basis.push_back(height * x / (x * x + height * height));
    for (const double x : points) basis.push_back(-height * height / (x * x + height * height));
  }
  basis.resize(basis.size() + points.size(), 1);
  std::vector<double> fit = points;
  for (double& value : fit) value = precision_spectrum(value);

  const BlasThreads single(1);
  const int rows = static_cast<int>(points.size());
  const int unknowns = 2 * pole_count + 1;
  const int one = 1;
  std::vector<double> work(rows);
  int status = 0;
  LAPACK_dgels("N", &rows, &unknowns, &one, basis.data(), &rows, fit.data(), &rows, work.data(),
               &rows, &status);

  PartialFractions fractions{fit[unknowns - 1]};
  for (int pole = 0; pole < pole_count; ++pole) {
    const double height = pole_height(pole);
    fractions.terms.push_back({height, height * std::complex(fit[2 * pole], fit[2 * pole + 1])});
  }
  return fractions;
}

}  // namespace contactnet::cpu::alignment
