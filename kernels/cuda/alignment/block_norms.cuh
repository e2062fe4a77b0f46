#pragma once

// One number for each pair of columns, from its 21 x 21 block. A warp takes a pair j <= i and
// writes both places, so that results are exactly symmetric.

#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cuda/launch.cuh>

namespace contactnet::cuda {

/// Which entries of a block count. Centred ones have the whole block's mean taken away.
enum class BlockPart { whole, amino_acids, centred_amino_acids };

__device__ inline void set_pair(float* map, int64_t length, int64_t i, int64_t j, float value) {
  if (own_lane() == 0) map[i * length + j] = map[j * length + i] = i == j ? 0 : value;
}

template <typename Entry>
__global__ void norms_kernel(int64_t pairs, int64_t length, Entry entry, BlockPart part,
                             float* norms) {
  for (const int64_t pair : warp_items(pairs)) {
    const int64_t i = pair / length;
    const int64_t j = pair % length;
    if (j > i) continue;
    const int channels = i == j ? 0 : block_channels;
    float mean = 0;
    if (part == BlockPart::centred_amino_acids) {
      for (const int k : lane_items(channels)) mean += entry(i, k / alphabet, j, k % alphabet);
      mean = warp_sum(mean) / block_channels;
    }
    float sum = 0;
    for (const int k : lane_items(channels)) {
      if (part != BlockPart::whole && (k < alphabet || k % alphabet == 0)) continue;
      const float value = entry(i, k / alphabet, j, k % alphabet) - mean;
      sum += value * value;
    }
    set_pair(norms, length, i, j, sqrtf(warp_sum(sum)));
  }
}

/// `norms` [L, L]: the Frobenius norm of each block of entry(i, a, j, b), which is asked for j < i.
template <typename Entry>
void frobenius_norms(Gpu& gpu, const Entry& entry, BlockPart part, const Tensor& norms) {
  launch_warps(gpu, norms_kernel<Entry>, norms.size(), norms.dim(0), entry, part, norms.data());
}

}  // namespace contactnet::cuda
