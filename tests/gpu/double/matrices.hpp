#pragma once

// The libraries' operands, which the double works on as packed floats.

#include <library_types.h>

#include <cstdint>
#include <vector>

namespace gpu_double {

/// `runs` runs of `length` elements on the card, whose starts are `step` elements apart.
struct Operand {
  const void* first;
  cudaDataType type;
  int64_t length;
  int64_t runs;
  int64_t step;

  int64_t element_bytes() const;
  /// The same, moved on by some elements.
  Operand shifted(int64_t elements) const;
  /// Fails unless all of it is within one block.
  void check() const;
  std::vector<float> read() const;
  void write(const std::vector<float>& values) const;
};

/// Adds to the ledger, under the unit that operands of this type use.
void count_flops(cudaDataType type, double flops);

}  // namespace gpu_double
