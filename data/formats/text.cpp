#include <contactnet/data/formats/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include <contactnet/core/numbers.hpp>
#include <contactnet/data/formats/format_table.hpp>

namespace contactnet {
namespace {

using namespace std::string_view_literals;

std::string_view trimmed_right(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view unquoted(std::string_view field) {
  field = trimmed(field);
  const bool quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return quoted ? trimmed(field.substr(1, field.size() - 2)) : field;
}

/// The cells with their quotes; false if one is left open. Only a cell's first sign opens a quote.
bool split_quoted(char separator, std::string_view line, Fields& cells) {
  cells.clear();
  bool in_quotes = false;
  bool is_quoted = false;
  size_t start = 0;
  for (size_t i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] == separator && !in_quotes)) {
      cells.push_back(trimmed(line.substr(start, i - start)));
      start = i + 1;
      is_quoted = false;
    } else if (line[i] == '"') {
      is_quoted = is_quoted || trimmed(line.substr(start, i - start)).empty();
      in_quotes = is_quoted && !in_quotes;
    }
  }
  return !in_quotes;
}

void split_at_blanks(std::string_view line, Fields& fields) {
  for (size_t end = 0; end < line.size(); ++end) {
    const size_t start = end;
    while (end < line.size() && !is_blank(line[end])) ++end;
    if (end == start) continue;
    const std::string_view word = line.substr(start, end - start);
    fields.push_back(word[0] == '"' ? unquoted(word) : word);
  }
}

/// Whether, in these blank-separated words, the commas separate fields: a decimal comma is alone in
/// its word, and has a digit after it.
bool commas_separate(const Fields& words) {
  const auto has_separator = [](std::string_view word) {
    const size_t comma = word.find(',');
    return comma != std::string_view::npos &&
           (comma == 0 || comma != word.rfind(',') || comma + 1 == word.size() ||
            !is_digit(word[comma + 1]));
  };
  return words.size() < 3 || std::ranges::any_of(words, has_separator);
}

}  // namespace

Text::Text(std::string_view bytes, std::string_view name) : rest_(bytes), name_(name) {
  refuse_binary(bytes, this->name());
  if (constexpr auto mark = "\xEF\xBB\xBF"sv; rest_.starts_with(mark)) {
    rest_.remove_prefix(mark.size());
  }
  if (!contains(rest_, "\n")) line_end_ = '\r';
  if (!peek()) fail("the file is empty");
}

std::optional<Line> Text::next() {
  while (!rest_.empty()) {
    const size_t end = std::min(rest_.find(line_end_), rest_.size());
    const std::string_view line = trimmed_right(rest_.substr(0, end));
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    ++line_number_;
    if (!line.empty()) return Line{trimmed(line), line, line_number_};
  }
  return std::nullopt;
}

void Text::fail(const std::string& cause) const {
  throw InputError(name(), cause);
}

void Text::fail(int64_t line, const std::string& cause) const {
  throw InputError(name(), line, cause);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return trimmed_right(text);
}

std::string_view first_word(std::string_view text) {
  text = trimmed(text);
  return {text.begin(), std::ranges::find_if(text, is_blank)};
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_upper);
  return result;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string excerpt(std::string_view text) {
  constexpr size_t most = 40;
  return fmt::format("{:?}{}", text.substr(0, most), text.size() > most ? "..." : "");
}

void split_at(char separator, std::string_view line, Fields& fields) {
  split_quoted(separator, line, fields);
  for (std::string_view& field : fields) field = unquoted(field);
}

void split_fields(std::string_view line, Fields& fields) {
  fields.clear();
  if (contains(line, ";")) {
    split_at(';', line, fields);
  } else {
    split_at_blanks(line, fields);
    if (contains(line, ",") && commas_separate(fields)) {
      split_at(',', line, fields);
    }
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::vector<std::string> split_cells(std::string_view line, char separator) {
  Fields fields;
  if (!split_quoted(separator, line, fields)) return {};
  std::vector<std::string> cells;
  for (const std::string_view field : fields) {
    std::string& cell = cells.emplace_back(unquoted(field));
    if (!field.starts_with('"')) continue;
    for (size_t at = 0; (at = cell.find("\"\"", at)) != std::string::npos;) cell.erase(at++, 1);
  }
  return cells;
}

std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return !is_letter(c) && !is_digit(c); });
  return plain;
}

std::optional<double> parse_number(std::string_view field) {
  // CASP's two distance bounds are single digits on every row.
  if (field.size() == 1 && is_digit(field[0])) return field[0] - '0';
  if (field.starts_with('+')) field.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (stop == field.data() + field.size()) {
    return error == std::errc() ? value : std::strtod(std::string(field).c_str(), nullptr);
  }
  if (*stop != ',') return std::nullopt;
  std::string with_point(field);
  with_point[stop - field.data()] = '.';
  return parse_number(with_point);
}

std::optional<int> parse_integer(std::string_view field) {
  if (const auto plain = number_from<int>(field); plain && field.size() < 10) return plain;
  // 1,000 is more likely a thousand than one.
  if (contains(field, ",")) return std::nullopt;
  const std::optional<double> value = parse_number(field);
  if (!value || !(std::abs(*value) < 1e9) || *value != std::trunc(*value)) return std::nullopt;
  return static_cast<int>(*value);
}

float finite_number(std::string_view field, std::string_view what, const Text& text, int64_t line) {
  const std::optional<double> value = parse_number(field);
  if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max())) {
    text.fail(line, fmt::format("the {} {} is not a finite number", what, excerpt(field)));
  }
  return static_cast<float>(*value);
}

}  // namespace contactnet
