#pragma once

// What a process has asked of the card. It is added to the file that `emulate --ledger` names when
// the process ends.

#include <cstdint>

namespace gpu_double {

struct Ledger {
  /// Our kernels, library calls, and clears and copies within the card.
  int64_t launches = 0;
  /// What the launches of graphs held. Each such launch counts as one above.
  int64_t graph_nodes = 0;
  int64_t host_waits = 0;
  int64_t allocations = 0;
  /// Between the host and the card.
  int64_t bytes_copied = 0;
  /// Of library calls and warps' matrix products; not of our kernels' other arithmetic.
  double tensor_core_flops = 0;
  double float32_flops = 0;
  double float64_flops = 0;
};

extern Ledger ledger;

void count_call(const char* name);
void count_kernel(const void* kernel, int64_t threads);

}  // namespace gpu_double

/// For tests, which find it with dlsym.
extern "C" const gpu_double::Ledger* gpu_double_ledger();
