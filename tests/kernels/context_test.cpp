#include <dlfcn.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <vector>

#include <contactnet/core/resources.hpp>
#include <contactnet/kernels/context.hpp>

namespace contactnet {

using Catch::Matchers::MessageMatches;
using Catch::Matchers::StartsWith;

TEST_CASE("the CPU takes the threads asked for, or all") {
  const Context context({.device = "cpu", .threads = 3});
  CHECK(context.device() == Device::cpu);
  CHECK(context.device_name() == "cpu");
  CHECK(context.threads() == 3);
  CHECK(Context({.device = "cpu"}).threads() == available_threads());
}

TEST_CASE("a misspelt device is refused, with the choices") {
  const std::string device = GENERATE("", "gpu", "CUDA", "cuda:", "cuda0", "cuda:-1", "cuda:1x",
                                      "cuda:0,1", "cuda:99999999999", "cpu:0");
  CHECK_THROWS_MATCHES(
      Context({.device = device}), InputError,
      Catch::Matchers::Message("unknown device '" + device + "': use auto, cpu, cuda or cuda:N"));
}

TEST_CASE("a GPU that is not there is refused, not replaced") {
  CHECK_THROWS_MATCHES(Context({.device = "cuda:999"}), InputError,
                       MessageMatches(StartsWith("cannot use cuda:999: ")));
}

TEST_CASE("auto takes a GPU if and only if cuda would, and warns only where there is a driver") {
  std::vector<std::string> messages;
  const Context context({.observer = {.on_message = [&](Severity, std::string_view message) {
                           messages.emplace_back(message);
                         }}});
  if (context.device() == Device::cuda) {
    CHECK(Context({.device = "cuda"}).device_name() == "cuda:0");
    CHECK(messages.empty());
  } else {
    CHECK_THROWS_AS(Context({.device = "cuda"}), InputError);
    if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) CHECK(messages.empty());
  }
}

}  // namespace contactnet
