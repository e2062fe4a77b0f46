#pragma once

// Included ahead of each of the back end's sources, so that a host compiler takes them unchanged.
// The names are CUDA's.
// NOLINTBEGIN(readability-identifier-naming)

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "tests/gpu/double/numbers.hpp"
#include "tests/gpu/double/threads.hpp"

// One block runs at a time.
#undef __shared__
#define __shared__ static
#undef __launch_bounds__
#define __launch_bounds__(...)

// NVIDIA's own conversions for the host are several times slower.
#define __half2float gpu_double::widen
#define __bfloat162float gpu_double::widen
#define __float2half_rn gpu_double::narrow<__half>
#define __float2bfloat16_rn gpu_double::narrow<__nv_bfloat16>

#define cudaLaunchKernelEx gpu_double::launch_kernel

namespace gpu_double {

template <typename... Parameters, typename... Arguments>
cudaError_t launch_kernel(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                          Arguments&&... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
  static_assert((sizeof(Parameters) + ... + 0) <= 4096);
  return [&](Parameters... copies) {
    return launch(*config, reinterpret_cast<const void*>(kernel), [=] { kernel(copies...); });
  }(std::forward<Arguments>(arguments)...);
}

template <typename T>
T shuffle(unsigned mask, T value, unsigned source_lane) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = exchange_in_warp(mask, bits)[source_lane];
  std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

}  // namespace gpu_double

inline void __syncthreads() {
  gpu_double::wait_for_block();
}

inline void __syncwarp(unsigned mask = ~0U) {
  gpu_double::exchange_in_warp(mask, 0);
}

template <typename T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  return gpu_double::shuffle(mask, value, gpu_double::lane / width * width + source % width);
}

template <typename T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = 32) {
  const unsigned lane = gpu_double::lane;
  const bool inside = std::cmp_less(lane % width + distance, width);
  return gpu_double::shuffle(mask, value, inside ? lane + distance : lane);
}

template <typename T>
T __shfl_xor_sync(unsigned mask, T value, int lanes) {
  return gpu_double::shuffle(mask, value, gpu_double::lane ^ lanes);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  const uint64_t* votes = gpu_double::exchange_in_warp(mask, vote != 0);
  unsigned bits = 0;
  for (int lane = 0; lane < 32; ++lane) bits |= votes[lane] << lane;
  return bits;
}

template <typename T>
T atomicAdd(T* total, T value) {
  return std::exchange(*total, *total + value);
}

inline int __popc(unsigned bits) {
  return std::popcount(bits);
}

inline float rsqrtf(float x) {
  return 1 / sqrtf(x);
}

// NOLINTEND(readability-identifier-naming)
