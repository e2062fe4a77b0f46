#pragma once

#include <span>

#include <contactnet/kernels/context.hpp>
#include <contactnet/train/task.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// The processes that train one model together. Each must make the same calls in the same order.
/// This base class is a single process.
class ProcessGroup {
 public:
  virtual ~ProcessGroup() = default;

  virtual Rank rank() const { return {}; }
  /// These replace the values with their sums over the processes.
  virtual void sum(std::span<double> /*values*/) {}
  virtual void sum(const Context& /*context*/, const Tensor& /*tensor*/) {}

  /// Whether the flag is set in any process. All of them wait here for each other.
  bool any(bool flag) {
    double count = flag ? 1 : 0;
    sum({&count, 1});
    return count > 0;
  }
  void wait() { any(false); }
};

}  // namespace contactnet
