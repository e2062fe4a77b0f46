#pragma once

#include <complex>
#include <vector>

namespace contactnet::cpu::alignment {

/// constant + the real part of the sum of weight / (x - i height).
struct PartialFractions {
  struct Term {
    double height = 0;
    std::complex<double> weight;
  };

  double constant = 0;
  std::vector<Term> terms;
};

/// Within 1e-5 of precision_spectrum from -1.1 to 2,500. That holds the eigenvalues of a covariance
/// of 2,500 columns: they lie between -1 and the number of columns.
PartialFractions fit_precision_spectrum();

}  // namespace contactnet::cpu::alignment
