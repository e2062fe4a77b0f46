#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include <contactnet/core/observer.hpp>

namespace indicators {
class ProgressBar;
}

namespace contactnet::app {

/// Shows slow stages on standard error, with the time left: a bar on a terminal, and a line now
/// and then in a log. Thread-safe.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ~ProgressDisplay();

  void show(const Progress& progress);
  void print(std::string_view line);

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();

  std::mutex mutex_;
  std::string stage_;
  int64_t done_at_start_ = 0;
  Clock::time_point started_;
  Clock::time_point shown_;
  std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace contactnet::app
