#include <contactnet/data/text_output.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/core/numbers.hpp>

namespace contactnet {

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return safe;
}

std::string table_cell(std::string_view text) {
  // A leading quote would open a quoted cell, which could then start with anything.
  const bool is_special = text.find_first_of("=+-@\"") == 0;
  return (is_special ? "'" : "") + printable(text);
}

double shortest(float value) {
  return *number_from<double>(fmt::to_string(value));
}

}  // namespace contactnet
