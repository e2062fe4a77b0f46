#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/observer.hpp>

namespace contactnet {

struct Line {
  /// Without white space or NULs at either end; never empty.
  std::string_view text;
  /// The same with its indentation.
  std::string_view indented;
  int64_t number = 0;
};

/// A place in a text file, whose bytes and name it does not own. Copy it to look ahead.
class Text {
 public:
  /// Throws InputError if the file is empty or is not text.
  Text(std::string_view bytes, std::string_view name);

  /// The next line that is not blank.
  std::optional<Line> next();
  std::optional<Line> peek() const { return Text(*this).next(); }
  std::string_view rest() const { return rest_; }
  std::string name() const { return std::string(name_); }

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail(int64_t line, const std::string& cause) const;

 private:
  std::string_view rest_;
  std::string_view name_;
  char line_end_ = '\n';
  int64_t line_number_ = 0;
};

/// Passes on messages about one file, with its name in front.
struct FileObserver {
  const Observer& observer;
  const std::string& name;

  void note(const std::string& message) const { observer.note(name + ": " + message); }
  void warn(const std::string& message) const { observer.warn(name + ": " + message); }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(name, cause); }
};

constexpr bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}
constexpr bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}
constexpr bool is_letter(char c) {
  return is_upper(c) || is_lower(c);
}
constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\0';
}
constexpr char to_upper(char c) {
  return is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
}

std::string_view trimmed(std::string_view text);
std::string_view first_word(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
bool contains(std::string_view text, std::string_view part);

/// The start of a user's text, in quotes and safe to print, for a message.
std::string excerpt(std::string_view text);

using Fields = std::vector<std::string_view>;

/// Splits at each separator outside quotes, and removes the quotes.
void split_at(char separator, std::string_view line, Fields& fields);

/// Splits a row of numbers and words at white space, semicolons or commas, and removes quotes.
/// Commas stay in place where they can only be decimal marks. Empty fields at the end are dropped.
void split_fields(std::string_view line, Fields& fields);

/// Splits a row of a table as a spreadsheet saves it. Empty if a quote is left open.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// A column's name in lower case, with only its letters and digits.
std::string plain_name(std::string_view name);

/// Takes a decimal point or comma, an exponent, nan and inf.
std::optional<double> parse_number(std::string_view field);

/// A whole number of at most nine digits, however it is written.
std::optional<int> parse_integer(std::string_view field);

/// The field as a float. Throws InputError, calling it `what`, unless it is a finite number.
float finite_number(std::string_view field, std::string_view what, const Text& text, int64_t line);

}  // namespace contactnet
