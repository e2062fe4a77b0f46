#pragma once

#include <contactnet/core/random.hpp>
#include <contactnet/kernels/context.hpp>
#include <contactnet/layers/graph.hpp>

namespace contactnet::test {

/// On the host, normally distributed.
Tensor random_tensor(const Shape& shape, Random& random, float deviation = 1);

/// The largest difference of any element, over the largest expected magnitude (1 at least).
/// Infinite if the shapes differ or an element is NaN.
double worst_error(const Context& context, const Tensor& actual, const Tensor& expected);

/// Gives every weight a value that matters: no zero biases, no unit gains or variances.
void randomise_weights(Graph& graph, Random& random);

/// Of a tensor on the device.
Moments moments_of(const Context& context, const Tensor& input, int64_t groups);

}  // namespace contactnet::test
