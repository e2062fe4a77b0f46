#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <vector>

#include <contactnet/core/observer.hpp>
#include <contactnet/core/random.hpp>
#include <contactnet/data/alignment.hpp>

/// The expression throws an InputError whose message holds the words.
#define CHECK_REFUSED(expression, words)                   \
  CHECK_THROWS_MATCHES(expression, contactnet::InputError, \
                       Catch::Matchers::MessageMatches(Catch::Matchers::ContainsSubstring(words)))

namespace contactnet::test {

/// Collects the warnings that a reader gives.
struct Warnings {
  std::string text;

  Observer observer() {
    return {[this](Severity severity, std::string_view message) {
      if (severity == Severity::warning) text += message;
    }};
  }
  bool mention(std::string_view words) const { return text.find(words) != std::string::npos; }
};

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// The text as Windows, old Macs, editors and people leave it.
inline std::vector<std::string> everyday_variants(const std::string& text) {
  return {text,
          replaced(text, "\n", "\r\n"),
          replaced(text, "\n", "\r"),
          replaced(text, "\n", " \t\n\n"),
          "\xEF\xBB\xBF" + text,
          "\n\n" + text.substr(0, text.size() - 1),
          "Results of my second run\n" + text};
}

inline std::string random_protein(int64_t length, Random& random) {
  std::string sequence(length, 'A');
  for (char& letter : sequence) letter = state_letters[random.integer(1, state_count - 1)];
  return sequence;
}

}  // namespace contactnet::test
