#include "tests/support/structures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/structure.hpp>

namespace contactnet::test {
namespace {

std::string_view name_of(char letter) {
  constexpr std::string_view names =
      "UNKALACYSASPGLUPHEGLYHISILELYSLEUMETASNPROGLNARGSERTHRVALTRPTYR";
  return names.substr(3 * state_letters.find(letter), 3);
}

Point place_of(int position) {
  return {3.8F * std::min(position, 39 - position), position < 20 ? 0.0F : 5.0F, 0};
}

}  // namespace

std::string atoms_of(std::string_view letters, int first, int number, char chain, char insertion) {
  std::string text;
  for (int k = 0; k < std::ssize(letters); ++k) {
    const auto [x, y, z] = place_of(first + k);
    for (const char* atom : {"CA", "CB"}) {
      text += fmt::format(
          "ATOM  {:5}  {:<3} {} {}{:4}{}   {:8.3f}{:8.3f}{:8.3f}  1.00  0.00           C\n", 1,
          atom, name_of(letters[k]), chain, number + k, insertion, x, y, z);
    }
  }
  return text;
}

}  // namespace contactnet::test
