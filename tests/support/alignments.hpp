#pragma once

#include <contactnet/core/random.hpp>
#include <contactnet/core/tensor.hpp>
#include <contactnet/data/alignment.hpp>

namespace contactnet::test {

/// A family with relatives at every distance, runs of gaps, and columns of every diversity.
Alignment random_family(int64_t length, int64_t depth, Random& random);

/// The relative Frobenius error over the off-diagonal blocks of two host precision matrices.
double off_diagonal_error(const Tensor& actual, const Tensor& expected);

/// What that error may be on a device.
double precision_tolerance(Device device);

}  // namespace contactnet::test
