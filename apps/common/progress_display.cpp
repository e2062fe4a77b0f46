#include "apps/common/progress_display.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <indicators/progress_bar.hpp>
#include <iostream>

namespace contactnet::app {
namespace {

/// Unlike fmt::print, this does not throw: a message that cannot be shown must not stop the work.
void print_line(std::string_view line) {
  std::fputs(fmt::format("{}\n", line).c_str(), stderr);
}

}  // namespace

ProgressDisplay::ProgressDisplay() = default;

ProgressDisplay::~ProgressDisplay() {
  erase_bar();
}

void ProgressDisplay::show(const Progress& progress) {
  using namespace std::chrono_literals;
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (progress.stage != stage_ || progress.done >= progress.total) {
    erase_bar();
    stage_ = progress.done >= progress.total ? "" : progress.stage;
    done_at_start_ = progress.done;
    started_ = shown_ = now;
    return;
  }
  const bool terminal = isatty(STDERR_FILENO) != 0;
  if (now - shown_ < (terminal ? 500ms : 30s) || progress.done <= done_at_start_) return;
  shown_ = now;
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(
      (now - started_) / (progress.done - done_at_start_) * (progress.total - progress.done));
  const std::string status = fmt::format("{}/{}, {}:{:02} left", progress.done, progress.total,
                                         seconds.count() / 60, seconds.count() % 60);
  if (!terminal) return print_line(fmt::format("{}: {}", stage_, status));

  namespace option = indicators::option;
  if (!bar_) {
    bar_ = std::make_unique<indicators::ProgressBar>(
        option::BarWidth{24}, option::PrefixText{stage_ + " "}, option::Stream{std::cerr},
        option::MaxProgress{static_cast<size_t>(progress.total)});
  }
  bar_->set_option(option::PostfixText{status});
  bar_->set_progress(progress.done);
}

void ProgressDisplay::print(std::string_view line) {
  const std::lock_guard lock(mutex_);
  erase_bar();
  print_line(line);
}

void ProgressDisplay::erase_bar() {
  if (bar_) std::cerr << "\r\033[K";
  bar_.reset();
}

}  // namespace contactnet::app
