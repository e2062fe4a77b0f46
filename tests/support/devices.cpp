#include "tests/support/devices.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <memory>
#include <string>

#include <contactnet/core/resources.hpp>

namespace contactnet::test {

bool on_gpu_double() {
  return std::getenv("GPU_DOUBLE_CARDS") != nullptr;
}

Context each_device() {
  // The run on the double follows one that has covered the CPU.
  if (on_gpu_double()) return gpu_context();
  return GENERATE(Device::cpu, Device::cuda) == Device::cpu ? cpu_context() : gpu_context();
}

Context gpu_context() {
  // `auto` says nothing where there is no GPU, and otherwise says why it does not use it.
  const auto refusal = std::make_shared<std::string>();
  const auto keep = [refusal](Severity, std::string_view message) { *refusal = message; };
  Context context({.device = "auto", .observer = {.on_message = keep}});
  if (context.device() == Device::cuda) return context;
  const bool built = std::filesystem::exists(library_folder() / "libcontactnet_cuda.so");
  if (on_gpu_double() || (built && !refusal->empty())) FAIL(*refusal);
  SKIP("no GPU");
  return context;
}

Context cpu_context(int threads) {
  return Context({.device = "cpu", .threads = threads});
}

}  // namespace contactnet::test
