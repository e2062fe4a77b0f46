#include <catch2/catch_test_macros.hpp>

#include <contactnet/core/numbers.hpp>

namespace contactnet {

TEST_CASE("a number is the whole text, and fits its type") {
  CHECK(number_from<int>("-12") == -12);
  CHECK(number_from<float>("2.5e1") == 25);
  for (const char* text : {"", "1x", " 1", "1.5", "3000000000"}) CHECK(!number_from<int>(text));
}

}  // namespace contactnet
