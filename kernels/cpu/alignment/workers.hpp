#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <contactnet/core/observer.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/workers.hpp>

namespace contactnet::cpu::alignment {

/// Adds the loops that the alignment kernels share.
struct Workers : cpu::Workers {
  /// Calls body(index, thread) for each index below `count`. The body must not throw.
  template <typename Body>
  void each(int64_t count, const Body& body) const {
    parallel_tasks(threads, count, [&](int thread, int64_t index) { body(index, thread); });
  }

  /// The same in batches, with a report between them.
  template <typename Body>
  void each(int64_t count, const Observer& observer, std::string_view stage,
            const Body& body) const {
    const int64_t batch = std::max<int64_t>(16 * threads, count / 200);
    for (int64_t first = 0; first < count; first += batch) {
      const int64_t size = std::min(batch, count - first);
      each(size, [&](int64_t index, int thread) { body(first + index, thread); });
      observer.report({stage, first + size, count});
    }
  }
};

}  // namespace contactnet::cpu::alignment
