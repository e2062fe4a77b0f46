#include "tests/support/devices.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace contactnet::test {

Context each_device() {
  return GENERATE(Device::cpu, Device::cuda) == Device::cpu ? cpu_context() : gpu_context();
}

Context gpu_context() {
  Context context({.device = "auto"});
  if (context.device() == Device::cpu) SKIP("no GPU");
  return context;
}

Context cpu_context(int threads) {
  return Context({.device = "cpu", .threads = threads});
}

}  // namespace contactnet::test
