#pragma once

// How kernels are started, and how their threads share out work.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include <contactnet/core/numbers.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

constexpr int block_threads = 256;
constexpr int warp_threads = 32;
constexpr int block_warps = block_threads / warp_threads;

/// Enough blocks to keep the card full.
inline int64_t full_grid(const Gpu& gpu) {
  return gpu.multiprocessors() * 8;
}

template <typename... Parameters, typename... Arguments>
void launch_grid(Gpu& gpu, dim3 grid, dim3 block, void (*kernel)(Parameters...),
                 const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid;
  config.blockDim = block;
  config.stream = gpu.stream();
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "start a kernel");
}

/// Runs kernel(count, arguments...), which loops over thread_items(count).
template <typename... Parameters, typename... Arguments>
void launch(Gpu& gpu, void (*kernel)(int64_t, Parameters...), int64_t count,
            const Arguments&... arguments) {
  if (count == 0) return;
  const int64_t blocks = std::min(divide_up(count, block_threads), full_grid(gpu));
  launch_grid(gpu, dim3(blocks), dim3(block_threads), kernel, count, arguments...);
}

/// The same, for a kernel that loops over warp_items(count).
template <typename... Parameters, typename... Arguments>
void launch_warps(Gpu& gpu, void (*kernel)(int64_t, Parameters...), int64_t count,
                  const Arguments&... arguments) {
  if (count == 0) return;
  const int64_t blocks = std::min(divide_up(count, block_warps), full_grid(gpu));
  launch_grid(gpu, dim3(blocks), dim3(block_threads), kernel, count, arguments...);
}

/// The range first, first + step, ... below limit.
struct Strided {
  int64_t first;
  int64_t step;
  int64_t limit;

  __device__ Strided begin() const { return *this; }
  __device__ int64_t end() const { return limit; }
  __device__ int64_t operator*() const { return first; }
  __device__ void operator++() { first += step; }
  __device__ bool operator!=(int64_t last) const { return first < last; }
};

/// This thread's share of `count` items. Neighbouring threads get neighbouring items.
__device__ inline Strided thread_items(int64_t count) {
  return {int64_t{blockIdx.x} * blockDim.x + threadIdx.x, int64_t{gridDim.x} * blockDim.x, count};
}

__device__ inline int own_lane() {
  return threadIdx.x % warp_threads;
}

/// This warp's share of `count` items.
__device__ inline Strided warp_items(int64_t count) {
  return {int64_t{blockIdx.x} * block_warps + threadIdx.x / warp_threads,
          int64_t{gridDim.x} * block_warps, count};
}

/// This thread's share of its warp's `count` items.
__device__ inline Strided lane_items(int64_t count) {
  return {own_lane(), warp_threads, count};
}

/// Over the warp, all of whose threads must call it, and get the result.
template <typename T>
__device__ T warp_sum(T value) {
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0U, value, distance);
  }
  return value;
}

/// Adds every thread's value to `total`. Whole warps must call it.
template <typename T>
__device__ void add_from_all_threads(T* total, T value) {
  value = warp_sum(value);
  if (own_lane() == 0) atomicAdd(total, value);
}

}  // namespace contactnet::cuda
