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

/// Adds every thread's value to `total`. All threads of a kernel from launch() must call it.
template <typename T>
__device__ void add_from_all_threads(T* total, T value) {
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffffU, value, distance);
  }
  if (threadIdx.x % warp_threads == 0) atomicAdd(total, value);
}

}  // namespace contactnet::cuda
