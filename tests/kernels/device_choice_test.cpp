#include <catch2/catch_test_macros.hpp>
#include <string>
#include <vector>

#include <contactnet/core/memory_error.hpp>
#include <contactnet/kernels/device_choice.hpp>
#include "tests/support/devices.hpp"

namespace contactnet {
namespace {

/// The devices that a job is tried on, if `on_gpu` is what it does on a GPU.
std::string devices_tried(const DeviceChoice& choice, double core_seconds, void (*on_gpu)()) {
  std::string tried;
  choice.run(core_seconds, [&](const Context& context) {
    tried += context.device() == Device::cuda ? "gpu " : "cpu ";
    if (context.device() == Device::cuda) on_gpu();
  });
  return tried;
}

void succeed() {}

}  // namespace

TEST_CASE("a named device takes every job") {
  CHECK(devices_tried(DeviceChoice({.device = "cpu"}), 1e9, succeed) == "cpu ");
  CHECK_THROWS_AS(DeviceChoice({.device = "gpu"}), InputError);
}

TEST_CASE("auto starts a GPU once small jobs have added up, and then keeps it", "[device]") {
  test::gpu_context();
  const DeviceChoice choice({.threads = 2});
  CHECK(devices_tried(choice, 3, succeed) == "cpu ");
  CHECK(devices_tried(choice, 3, succeed) == "gpu ");
  CHECK(devices_tried(choice, 0, succeed) == "gpu ");
}

TEST_CASE("auto runs a job again only for the GPU's own failures", "[device]") {
  test::gpu_context();
  std::vector<std::string> messages;
  const DeviceChoice choice({.observer = {.on_message = [&](Severity, std::string_view message) {
                               messages.emplace_back(message);
                             }}});
  CHECK(devices_tried(choice, 1e9, [] { throw GpuMemoryError("full"); }) == "gpu cpu ");
  CHECK(devices_tried(choice, 1e9, [] { throw Error("broken"); }) == "gpu cpu ");
  CHECK_THROWS_AS(devices_tried(choice, 1e9, [] { throw InputError("bad"); }), InputError);
  CHECK_THROWS_AS(devices_tried(choice, 1e9, [] { throw Cancelled(); }), Cancelled);
  CHECK(messages == std::vector<std::string>{"using the CPU for this job: full",
                                             "using the CPU for this job: broken"});
}

}  // namespace contactnet
