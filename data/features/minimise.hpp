#pragma once

#include <contactnet/kernels/context.hpp>

namespace contactnet {

struct MinimiseOptions {
  /// Stops when the gradient's norm is this share of its norm at the origin.
  double tolerance = 0.01;
  int max_evaluations = 200;
};

/// The tensors of the objective's size that `minimise` holds.
int minimise_vectors();

/// The minimum of a convex objective, by L-BFGS from the origin.
Tensor minimise(const Context& context, PottsObjective& objective,
                const MinimiseOptions& options = {});

}  // namespace contactnet
