#include "tests/support/devices.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <string>

namespace contactnet::test {

Context each_device() {
  const std::string device = GENERATE("cpu", "auto");
  Context context({.device = device});
  if (device == "auto" && context.device() == Device::cpu) SKIP("no GPU");
  return context;
}

Context cpu_context(int threads) {
  return Context({.device = "cpu", .threads = threads});
}

}  // namespace contactnet::test
