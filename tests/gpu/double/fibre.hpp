#pragma once

#include <array>

namespace gpu_double {

/// A stack of its own, to which a thread can switch and later come back.
class Fibre {
 public:
  /// Stands for the calling thread's own stack.
  Fibre() = default;
  /// The first switch to it calls `entry`, which must never return.
  explicit Fibre(void (*entry)()) : entry_(entry) {}

  /// From this fibre, which is the running one.
  void switch_to(Fibre& other);

 private:
  [[noreturn]] void enter();

  void (*entry_)() = nullptr;
  std::array<void*, 5> resumption_{};
};

}  // namespace gpu_double
