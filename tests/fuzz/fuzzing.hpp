#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <contactnet/core/error.hpp>

namespace contactnet::fuzz {

/// Each target defines this.
void read(std::string_view bytes);

/// A refusal is a right answer; any other exception ends the run.
template <typename Read>
void allowing_refusal(Read attempt) {
  try {
    attempt();
  } catch (const InputError&) {
    return;
  }
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace contactnet::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  contactnet::fuzz::read({reinterpret_cast<const char*>(data), size});
  return 0;
}
