#pragma once

// A stream's work runs as late as CUDA allows: only when the host waits for it.

#include <cuda_runtime_api.h>

#include <functional>

namespace gpu_double {

void enqueue(cudaStream_t stream, std::function<void()> work);

/// Counts a launch too.
void enqueue_call(const char* name, cudaStream_t stream, std::function<void()> work);

/// Ends the process if this thread is recording a graph. `action` is what a card would refuse then.
void refuse_while_recording(const char* action);

/// Runs all streams' work, as the calls that wait for the whole card do.
void finish_all_streams();

}  // namespace gpu_double
