#include "tests/support/devices.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <memory>
#include <string>

#include <contactnet/core/resources.hpp>

namespace contactnet::test {

namespace {

/// Fails if there is a GPU that cannot be used: `auto` then says why, and otherwise says nothing.
Context automatic_context() {
  const auto refusal = std::make_shared<std::string>();
  const auto keep = [refusal](Severity, std::string_view message) { *refusal = message; };
  Context context({.device = "auto", .observer = {.on_message = keep}});
  const bool built = std::filesystem::exists(library_folder() / "libcontactnet_cuda.so");
  if (context.device() != Device::cuda && (on_gpu_double() || (built && !refusal->empty())))
    FAIL(*refusal);
  return context;
}

}  // namespace

bool on_gpu_double() {
  return std::getenv("GPU_DOUBLE_CARDS") != nullptr;
}

Context each_device() {
  // The run on the double follows one that has covered the CPU.
  if (on_gpu_double()) return gpu_context();
  // Skipping the GPU's half would report the case as skipped, though it ran on the CPU.
  static const bool has_gpu = automatic_context().device() == Device::cuda;
  if (!has_gpu) return cpu_context();
  return GENERATE(Device::cpu, Device::cuda) == Device::cpu ? cpu_context() : gpu_context();
}

Context gpu_context() {
  Context context = automatic_context();
  if (context.device() != Device::cuda) SKIP("no GPU");
  return context;
}

Context cpu_context(int threads) {
  return Context({.device = "cpu", .threads = threads});
}

}  // namespace contactnet::test
