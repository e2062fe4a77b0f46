// The figures follow the kernels. The CPU's matrices have a row for each state that occurs in a
// column and one for all those that do not; a GPU's have one for every state.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <vector>

#include <contactnet/core/memory_error.hpp>
#include <contactnet/core/resources.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/features/minimise.hpp>
#include <contactnet/data/features/residue_axes.hpp>
#include <contactnet/kernels/alignment_maths.hpp>

namespace contactnet {
namespace {

int64_t peak_bytes_at_order(Feature feature, int64_t length, int64_t depth, int64_t order) {
  constexpr int64_t real = sizeof(float);
  const int64_t cells = length * depth;
  const int64_t map = real * length * length;
  const int64_t square = real * order * order;
  // The encoded rows, and then the list of their departures from the commonest states.
  const int64_t encoded = cells + 3 * real * depth;
  const int64_t listed = encoded + cells * 3 / 2 + 16 * depth;
  switch (feature) {
    case Feature::weights:
      return encoded + cells * 5 / 8 + 6 * real * depth;
    case Feature::precision:
      return listed + block_channels * map + square + 9000 * order;
    case Feature::plmdca: {
      // Padding to whole slabs adds about a tenth to the order of a triangle of tiles.
      const int64_t padded = order * 11 / 10 + 64;
      return listed + cells * 3 / 2 + (minimise_vectors() + 1) * real * padded * padded / 2;
    }
    case Feature::mfdca:
      return listed + square + (2 * depth < order ? real * depth * (order + depth) : 0);
    case Feature::covariation:
      return listed + square + (2 * depth < order ? real * depth * (order + depth) : 0) +
             (residue_axis_count * residue_axis_count + 2) * map;
    case Feature::pair_statistics:
      return listed + 3 * map;
    default:
      return 8 * depth + 500 * length;
  }
}

int64_t peak_bytes_on_gpu(Feature feature, int64_t length, int64_t depth) {
  const int64_t order = state_count * length + 32;
  const int64_t line = order * size_of(DType::float32);
  const int64_t square = order * line;
  const int64_t one_hot = (std::min(depth, one_hot_chunk) + 32) * line;
  const int64_t rows = 3 * length * depth + 32 * depth;
  switch (feature) {
    case Feature::precision:
      return rows + std::max(2 * square + 3 * one_hot / 2, 6 * square);
    case Feature::plmdca:
      return rows + 2 * one_hot + (3 + minimise_vectors()) * square / 2;
    case Feature::covariation:
    case Feature::mfdca:
      // The extra tenth is covariation's result.
      return rows + square * 11 / 10 + std::max(3 * one_hot / 2, square);
    case Feature::pair_statistics:
      return rows + square + 3 * one_hot / 2;
    default:
      return rows;
  }
}

}  // namespace

int64_t peak_bytes(Feature feature, int64_t length, int64_t depth) {
  return peak_bytes_at_order(feature, length, depth,
                             length * std::min<int64_t>(state_count, depth + 1));
}

int64_t peak_bytes(Feature feature, const Alignment& alignment, Device device) {
  if (device == Device::cuda)
    return peak_bytes_on_gpu(feature, alignment.length(), alignment.depth());
  std::vector<uint32_t> seen(alignment.length());
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const auto states = alignment.row(row);
    for (size_t i = 0; i < states.size(); ++i) seen[i] |= 1U << (states[i] % 32);
  }
  int64_t order = 0;
  for (const uint32_t states : seen) order += std::min(state_count, std::popcount(states) + 1);
  return peak_bytes_at_order(feature, alignment.length(), alignment.depth(), order);
}

void require_memory(const Context& context, int64_t length, int64_t bytes, int64_t held_bytes) {
  const int64_t lost =
      context.device() == Device::cpu ? memory_lost_to_threads(context.threads()) : 0;
  const int64_t available = std::max<int64_t>(context.memory().available() - lost, 0) + held_bytes;
  if (bytes <= available) return;
  refuse_size(context.device(),
              fmt::format("a chain of {} residues needs about {} of {}memory, but {} is available",
                          length, format_bytes(bytes),
                          context.device() == Device::cuda ? "GPU " : "", format_bytes(available)));
}

}  // namespace contactnet
