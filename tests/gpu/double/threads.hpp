#pragma once

// A kernel's threads. They run one at a time, each until it ends or must wait, and each warp as far
// as it can before the next. Blocks, and the threads within them, go forwards and backwards by
// turns. So a missing barrier gives a wrong result.

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

// NOLINTBEGIN(readability-identifier-naming)
extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;
// NOLINTEND(readability-identifier-naming)

namespace gpu_double {

/// The running thread's place in its warp.
extern unsigned lane;

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   std::function<void()> thread);

void wait_for_block();

/// Waits for the whole warp, and returns the 32 values that its threads gave.
const uint64_t* exchange_in_warp(unsigned mask, uint64_t value);

}  // namespace gpu_double
