#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace [[gnu::visibility("default")]] contactnet {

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
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = error == std::errc() && stop == text.data() + text.size();
  return whole ? std::optional(value) : std::nullopt;
}

}  // namespace contactnet
