#include <contactnet/data/features/core_seconds.hpp>

#include <algorithm>

namespace contactnet {

double core_seconds(Feature feature, const Alignment& alignment) {
  // Of the 21 states, about this many occur in a column.
  constexpr double usual_states = 17;
  const auto length = static_cast<double>(alignment.length());
  const auto depth = static_cast<double>(alignment.depth());
  const double order = length * std::min(usual_states, depth + 1);
  const double weights = 2e-12 * depth * depth * length;
  const double counts = weights + 2e-10 * depth * length * length;
  switch (feature) {
    case Feature::weights:
      return weights;
    case Feature::pair_statistics:
      return counts;
    case Feature::precision:
      return counts + 3e-11 * order * order * order;
    case Feature::plmdca:
      return weights + 4e-9 * (depth + 1500) * length * length;
    case Feature::mfdca:
    case Feature::covariation:
      return counts + 8e-12 * order * order * std::min(order, 2 * depth);
    case Feature::pssm:
      break;
  }
  return 0;
}

}  // namespace contactnet
