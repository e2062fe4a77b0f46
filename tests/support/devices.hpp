#pragma once

#include <contactnet/kernels/context.hpp>

namespace contactnet::test {

/// Call once at the top of a test: its body then runs on the CPU and again on the GPU, and that
/// second run is reported as skipped where there is no GPU. Tag such tests [device].
Context each_device();

Context cpu_context(int threads = 0);

/// Skips the test where there is no GPU, and fails it where there is one that cannot be used.
Context gpu_context();

/// Whether tests/gpu/emulate started this process.
bool on_gpu_double();

}  // namespace contactnet::test
