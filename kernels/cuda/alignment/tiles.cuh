#pragma once

// The lower triangle of a symmetric matrix in square tiles, a block to each. A tile passes through
// shared memory on its way to its mirror image, so that both are accessed along their rows.

#include <contactnet/kernels/cuda/alignment/matrices.hpp>
#include <contactnet/kernels/cuda/launch.cuh>

namespace contactnet::cuda {

constexpr int tile_entries = tile_side * tile_side;

/// The extra column keeps a column's entries in different banks.
using SharedTile = float[tile_side][tile_side + 1];

CONTACTNET_HOST_DEVICE int64_t triangular(int64_t count) {
  return count * (count + 1) / 2;
}

/// Where a tile starts. Tiles are numbered along the triangle's rows.
struct Tile {
  __device__ explicit Tile(int64_t number) {
    auto down = static_cast<int64_t>(sqrtf(2.0F * number)) + 1;
    while (triangular(down) > number) --down;
    row = down * tile_side;
    column = (number - triangular(down)) * tile_side;
  }

  int64_t row;
  int64_t column;
};

/// The rows of a tile that this thread takes; its column is own_lane().
__device__ inline Strided tile_rows() {
  return {threadIdx.x / tile_side, block_threads / tile_side, tile_side};
}

template <typename... Parameters, typename... Arguments>
void launch_tiles(Gpu& gpu, void (*kernel)(Parameters...), int64_t order,
                  const Arguments&... arguments) {
  launch_grid(gpu, dim3(triangular(order / tile_side)), dim3(block_threads), kernel, arguments...);
}

/// Sets both (u, v) and (v, u) of `target` to entry(u, v), for u >= v. That may read the target's
/// own (u, v).
template <typename Entry>
__global__ void symmetric_kernel(Entry entry, SplitMatrix target) {
  __shared__ SharedTile values;
  const Tile tile(blockIdx.x);
  const bool diagonal = tile.row == tile.column;
  for (const int64_t row : tile_rows()) {
    if (!diagonal || row >= own_lane())
      values[row][own_lane()] = entry(tile.row + row, tile.column + own_lane());
  }
  __syncthreads();
  for (const int64_t row : tile_rows()) {
    if (!diagonal || row >= own_lane()) {
      target.set(tile.row + row, tile.column + own_lane(), values[row][own_lane()]);
    }
    if (!diagonal || row < own_lane()) {
      target.set(tile.column + row, tile.row + own_lane(), values[own_lane()][row]);
    }
  }
}

/// Sets (u, v) of `target` to entry(u, v), for u >= v, and the rest of the diagonal tiles to 0.
template <typename Entry>
__global__ void lower_kernel(Entry entry, Matrix target) {
  const Tile tile(blockIdx.x);
  const int64_t v = tile.column + own_lane();
  for (const int64_t row : tile_rows()) {
    const int64_t u = tile.row + row;
    target(u, v) = u >= v ? entry(u, v) : 0;
  }
}

template <typename Entry>
void fill_symmetric(Gpu& gpu, const Entry& entry, const SplitMatrix& target) {
  launch_tiles(gpu, symmetric_kernel<Entry>, target.rows, entry, target);
}

template <typename Entry>
void fill_lower(Gpu& gpu, const Entry& entry, const Matrix& target) {
  launch_tiles(gpu, lower_kernel<Entry>, target.rows, entry, target);
}

}  // namespace contactnet::cuda
