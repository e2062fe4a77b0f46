#include <contactnet/models/inputs/precision_inputs.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/data/contact_map.hpp>

namespace contactnet {

Tensor precision_pair_input(const Tensor& norms) {
  const Tensor corrected = average_product_corrected(norms);
  const float strength = std::log(spread_of(corrected).deviation) + 2.5F;
  std::vector<Tensor> matrices = position_matrices(norms.dim(0));
  matrices.insert(matrices.end(), {standardised(norms), standardised(corrected),
                                   rank_scaled(map_from_matrix(corrected)),
                                   Tensor::filled(norms.shape(), strength)});
  return stack_channels(matrices);
}

// The more a state varies in a column, the further its entry falls below that of an unseen state.
// The falls shrink with a shallow alignment, so their scale is split off as a channel of its own.
Tensor precision_residue_input(const Tensor& diagonal) {
  const std::span<const float> entries = diagonal.values();
  const float unseen = std::ranges::max(entries);
  const float mean =
      std::reduce(entries.begin(), entries.end()) / static_cast<float>(entries.size());
  const float scale = 2 * (unseen - mean) + 1e-2F;
  Tensor summary =
      Tensor::filled({1, 1, diagonal.dim(0), precision_residue_channels}, std::log(scale) - 1);
  for (int64_t at = 0; at < diagonal.size(); ++at) {
    summary.data()[at / state_count * precision_residue_channels + at % state_count] =
        2 * (unseen - entries[at]) / scale - 1;
  }
  return summary;
}

void clear_diagonal_blocks(const Context& context, const Tensor& precision) {
  const int64_t length = precision.dim(1);
  const Tensor blocks = precision.reshaped({length * length, precision_channels});
  context.memory().clear(blocks.slice(length * length - 1, 1));
  if (length == 1) return;
  // The others each open a run of length + 1 blocks, so one kernel reaches them all.
  const Tensor runs = blocks.slice(0, length * length - 1)
                          .reshaped({1, 1, length - 1, (length + 1) * precision_channels});
  const Tensor zeros = context.memory().zeros({1, 1, length - 1, precision_channels});
  context.kernels().layout().copy_channels(zeros, 0, runs, 0, precision_channels);
}

}  // namespace contactnet
