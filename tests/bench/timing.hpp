#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include <contactnet/kernels/context.hpp>

namespace contactnet::bench {

inline double seconds_for(const Context& context, const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  context.synchronise();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Of as many runs as start within `seconds`, and at least one.
inline double median_seconds(const Context& context, double seconds,
                             const std::function<void()>& work) {
  std::vector<double> times;
  double spent = 0;
  while (times.empty() || spent < seconds) spent += times.emplace_back(seconds_for(context, work));
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace contactnet::bench
