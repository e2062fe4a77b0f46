#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include <contactnet/core/error.hpp>

namespace [[gnu::visibility("default")]] contactnet {

enum class Severity { note, warning };

struct Progress {
  std::string_view stage;
  int64_t done = 0;
  int64_t total = 0;
};

/// How the library talks to its caller. Either callback may be empty.
struct Observer {
  std::function<void(Severity, std::string_view)> on_message;
  /// Returning false cancels the work.
  std::function<bool(const Progress&)> on_progress;

  void note(std::string_view message) const {
    if (on_message) on_message(Severity::note, message);
  }
  void warn(std::string_view message) const {
    if (on_message) on_message(Severity::warning, message);
  }
  /// Throws Cancelled if the caller wants to stop.
  void report(const Progress& progress) const {
    if (on_progress && !on_progress(progress)) throw Cancelled();
  }
};

}  // namespace contactnet
