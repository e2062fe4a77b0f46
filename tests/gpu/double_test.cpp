// The double itself: it must punish the mistakes that a card would.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <string>

#include "tests/support/paths.hpp"
#include "tests/support/programs.hpp"

namespace contactnet::test {

TEST_CASE("the double catches each planted fault, and passes sound code", "[.double]") {
  const ScratchFolder folder;
  const auto run_with = [&](const std::string& fault) {
    return run_command(folder.path(),
                       R"(ulimit -c 0; "$CONTACTNET_BUILD/gpu_double/planted_faults" )" + fault);
  };
  REQUIRE(run_with("none").exit_code == 0);
  const std::string fault = GENERATE("first-barrier", "second-barrier", "barrier-in-branch", "wait",
                                     "clear", "past-the-end", "misaligned", "host-reads-card");
  CAPTURE(fault);
  CHECK(run_with(fault).exit_code != 0);
}

}  // namespace contactnet::test
