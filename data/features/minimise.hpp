#pragma once

#include <optional>

#include <contactnet/kernels/context.hpp>

namespace contactnet {

struct MinimiseOptions {
  /// Stops when the gradient's norm is this share of its norm at the origin. The default is 0.01,
  /// or on the CPU 0.015: that is as accurate, since its coordinates shrink the first gradient.
  std::optional<double> tolerance;
  int max_evaluations = 200;
};

/// The tensors of the objective's size that `minimise` holds.
int minimise_vectors();

/// The minimum of a convex objective, by L-BFGS from the origin.
Tensor minimise(const Context& context, PottsObjective& objective,
                const MinimiseOptions& options = {});

}  // namespace contactnet
