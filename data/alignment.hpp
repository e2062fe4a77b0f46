#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace contactnet {

/// A state is an index into this string. Any other letter counts as a gap.
inline constexpr std::string_view state_letters = "-ACDEFGHIKLMNPQRSTVWY";
inline constexpr int state_count = 21;

/// Sequences aligned to a query, one column for each of its positions.
struct Alignment {
  /// The first row's letters, in upper case.
  std::string query;
  /// depth() x length() states, the query's first.
  std::vector<uint8_t> states;

  int64_t length() const { return std::ssize(query); }
  int64_t depth() const { return query.empty() ? 0 : std::ssize(states) / length(); }
  std::span<const uint8_t> row(int64_t index) const {
    return std::span(states).subspan(index * length(), length());
  }
};

}  // namespace contactnet
