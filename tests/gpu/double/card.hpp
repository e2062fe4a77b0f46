#pragma once

// The card that the double plays. tests/gpu/emulate describes it through the environment.

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace gpu_double {

struct Card {
  int count;
  int multiprocessors;
  int64_t memory_bytes;
  /// What is wrong with it or with its libraries, by the names that `emulate` lists.
  std::string fault;
};

const Card& card();

/// The card that the calling thread has selected.
int selected_card();

inline bool has_fault(std::string_view name) {
  return card().fault == name;
}

/// Ends the process, for what a real card would punish with a wrong result or a hang.
[[noreturn]] void fail(std::string_view cause);

/// Held by whatever reads or changes the double's state.
[[nodiscard]] std::unique_lock<std::recursive_mutex> take_turn();

}  // namespace gpu_double
