#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace contactnet {

constexpr int64_t divide_up(int64_t value, int64_t step) {
  return (value + step - 1) / step;
}
constexpr int64_t round_up(int64_t value, int64_t step) {
  return divide_up(value, step) * step;
}

/// Nothing unless the whole text is a number that fits the type.
template <typename Number>
std::optional<Number> number_from(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace contactnet
