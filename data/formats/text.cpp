#include <contactnet/data/formats/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include <contactnet/core/numbers.hpp>

namespace contactnet {
namespace {

using namespace std::string_view_literals;

/// First bytes that show why a file cannot be read as text.
constexpr std::pair<std::string_view, std::string_view> binary_signatures[] = {
    {"\xFF\xFE", "this is UTF-16 text; save it as UTF-8"},
    {"\xFE\xFF", "this is UTF-16 text; save it as UTF-8"},
    {"PK\x03\x04", "this is a zip archive or a spreadsheet, not a text file"},
    {"\x93NUMPY", "this is a NumPy array, not a text file"},
    {"\x89HDF", "this is an HDF5 file, not a text file"},
    {"\x80",
     "this is a Python pickle, which cannot be read safely; save its array with numpy.save"},
    {"BZh91AY", "this is compressed with bzip2; unpack it, or use gzip"},
    {"\xFD\x37zXZ", "this is compressed with xz; unpack it, or use gzip"},
    {"\x28\xB5\x2F\xFD", "this is compressed with zstd; unpack it, or use gzip"}};

std::string_view trimmed_right(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view unquoted(std::string_view field) {
  field = trimmed(field);
  const bool quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return quoted ? trimmed(field.substr(1, field.size() - 2)) : field;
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

/// Whether, in these blank-separated words, the commas separate fields.
bool commas_separate(const Fields& words) {
  return words.size() < 3 || std::ranges::any_of(
                                 words,
                                 [](std::string_view word) {
                                   return word.starts_with(',') || word.ends_with(',') ||
                                          std::ranges::count(word, ',') > 1;
                                 });
}

}  // namespace

Text::Text(std::string_view bytes, std::string_view name) : rest_(bytes), name_(name) {
  for (const auto& [signature, cause] : binary_signatures) {
    if (bytes.starts_with(signature)) fail(std::string(cause));
  }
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
  fields.clear();
  bool in_quotes = false;
  size_t start = 0;
  for (size_t i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] == separator && !in_quotes)) {
      fields.push_back(unquoted(line.substr(start, i - start)));
      start = i + 1;
    } else if (line[i] == '"') {
      in_quotes = !in_quotes;
    }
  }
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
  std::vector<std::string> cells(1);
  bool in_quotes = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (in_quotes && c == '"') {
      in_quotes = i + 1 < line.size() && line[i + 1] == '"';
      if (in_quotes) cells.back() += line[++i];
    } else if (c == '"' && cells.back().empty()) {
      in_quotes = true;
    } else if (c == separator && !in_quotes) {
      cells.emplace_back();
    } else if (!cells.back().empty() || !is_blank(c)) {
      cells.back() += c;
    }
  }
  if (in_quotes) return {};
  for (std::string& cell : cells) cell.resize(trimmed_right(cell).size());
  return cells;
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
