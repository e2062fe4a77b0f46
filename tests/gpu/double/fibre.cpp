// Only a fibre's start uses setcontext, because that makes a system call.

#include "tests/gpu/double/fibre.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <utility>

#include "tests/gpu/double/card.hpp"

namespace gpu_double {

[[gnu::noinline, gnu::no_sanitize_address]] void Fibre::switch_to(Fibre& other) {
  if (__builtin_setjmp(resumption_.data()) == 0) other.enter();
}

[[gnu::noinline, gnu::no_sanitize_address]] void Fibre::enter() {
  if (entry_ == nullptr) __builtin_longjmp(resumption_.data(), 1);
  constexpr size_t stack_bytes = 256 << 10;
  // Stacks that all ended on one boundary would share a few lines of the cache.
  static size_t stagger = 0;
  stagger = (stagger + 17 * 64) % (stack_bytes / 4);
  ucontext_t start;
  getcontext(&start);
  start.uc_stack.ss_sp =
      mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  start.uc_stack.ss_size = stack_bytes - stagger;
  makecontext(&start, std::exchange(entry_, nullptr), 0);
  setcontext(&start);
  fail("a fibre did not start");
}

}  // namespace gpu_double
