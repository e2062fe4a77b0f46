#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/map_readers.hpp>
#include <contactnet/data/formats/raw_couplings.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/value_order.hpp>

namespace contactnet {
namespace {

constexpr int64_t widest_list = 13;

/// The next line that is not a comment, split into `fields`.
std::optional<Line> next_row(Text& text, Fields& fields) {
  while (const auto line = text.next()) {
    if (line->text.starts_with('#')) continue;
    split_fields(line->text, fields);
    if (contains(line->text, "\t\t") && !contains(line->text, " "))
      split_at('\t', line->text, fields);
    if (!fields.empty()) return line;
  }
  return std::nullopt;
}

/// How many empty cells close a row. One is only a closing separator.
int64_t empty_end(const Line& line) {
  const size_t count = line.text.size() - 1 - line.text.find_last_not_of(",;");
  return count > 1 ? static_cast<int64_t>(count) : 0;
}

void pad_empty_end(const Line& line, int64_t width, Fields& fields) {
  const bool ends_empty = line.text.ends_with(',') || line.text.ends_with(';');
  if (ends_empty && std::ssize(fields) < width) fields.resize(width);
}

/// NaN for a cell that R or a spreadsheet leaves without a value.
std::optional<double> cell_value(std::string_view field) {
  const std::optional<double> number = parse_number(field);
  return !number && (field.empty() || field == "NA" || field == "#N/A") ? NAN : number;
}

/// Values, perhaps after a label.
bool is_matrix_row(const Fields& fields) {
  constexpr size_t fewest_with_label = 7;
  const auto is_value = [](std::string_view field) { return cell_value(field).has_value(); };
  return fields.size() >= 2 && std::all_of(fields.begin() + 1, fields.end(), is_value) &&
         (is_value(fields[0]) || fields.size() >= fewest_with_label);
}

/// Whether the row is the column labels that pandas and spreadsheets write: rising whole numbers,
/// one by one unless a corner stands before them.
bool are_labels(const Line& line, const Fields& fields) {
  const bool has_corner = line.indented.starts_with('\t') || !parse_number(fields[0]);
  int before = INT32_MIN;
  for (size_t k = 1; k < fields.size(); ++k) {
    const int label = parse_integer(fields[k]).value_or(INT32_MIN);
    if (label <= before || (!has_corner && k > 1 && label != before + 1)) return false;
    before = label;
  }
  return fields.size() > 3;
}

/// What the rows of a table of numbers show, from the first on and up to a few more than its width.
struct Grid {
  Text rows;
  bool has_header = false;
  int64_t width = 0;
  int64_t height = 0;
  bool even = true;
  bool all_pairs = true;
  /// Whether the first column holds words, or rising whole numbers.
  bool first_column_rises = true;
  /// Whether they rise one by one, as no column of values does for long.
  bool first_column_counts = true;

  bool has_row_labels() const {
    constexpr int64_t fewest_to_tell = 8;
    return (first_column_rises && (has_header || height == width - 1)) ||
           (first_column_counts && height >= fewest_to_tell);
  }
  int64_t length() const { return width - (has_row_labels() ? 1 : 0); }
};

/// Nothing if a list's header or row comes before any row of values.
std::optional<Grid> find_grid(Text text) {
  constexpr int longest_preamble = 2000;
  Fields fields;
  for (Text ahead = text;; text = ahead) {
    const auto line = next_row(ahead, fields);
    if (!line || line->number > longest_preamble) return std::nullopt;
    const bool opens_triangle =
        fields.size() == 1 && parse_number(fields[0]) && empty_end(*line) > widest_list;
    if (opens_triangle || is_matrix_row(fields)) {
      const bool has_header = are_labels(*line, fields);
      return Grid{has_header ? ahead : text, has_header};
    }
    const bool is_narrow = std::ssize(fields) <= widest_list;
    if (is_narrow ? pair_columns(fields) || is_pair_row(fields) : is_table_row(fields))
      return std::nullopt;
  }
}

std::optional<Grid> measure(const Text& text) {
  std::optional<Grid> grid = find_grid(text);
  if (!grid) return grid;
  Text rows = grid->rows;
  Fields fields;
  int last_label = INT32_MIN;
  int64_t filled_width = 0;
  // Only the first rows are split, as a row's start is enough to count it.
  constexpr int64_t rows_split = 16;
  for (; grid->height < rows_split; ++grid->height) {
    const auto line = next_row(rows, fields);
    if (!line) break;
    if (grid->height == 0) filled_width = std::ssize(fields);
    pad_empty_end(*line, grid->width, fields);
    grid->even &= grid->height == 0 || std::ssize(fields) == grid->width;
    if (grid->height == 0) grid->width = std::ssize(fields) + empty_end(*line);
    grid->all_pairs &= is_pair_row(fields) && parse_number(fields[0]) != parse_number(fields[1]);
    const int label = parse_integer(fields[0]).value_or(INT32_MIN);
    grid->first_column_counts &=
        label != INT32_MIN && (grid->height == 0 || label == last_label + 1);
    if (!cell_value(fields[0])) continue;
    grid->first_column_rises &= label > last_label;
    last_label = label;
  }
  while (grid->height <= grid->width) {
    const auto line = rows.next();
    if (!line) break;
    grid->height +=
        !line->text.starts_with('#') && line->text.find_first_not_of(",;") != std::string::npos;
  }
  // A spreadsheet may add empty columns.
  if (grid->height + (grid->first_column_rises ? 1 : 0) < grid->width) {
    grid->width = std::max(filled_width, grid->height);
  }
  // A header has as many labels as there are rows, and the rows may have none of their own.
  if (grid->has_header && grid->height == grid->width) grid->first_column_rises = false;
  return grid;
}

Tensor read_square(const Grid& grid) {
  Text text = grid.rows;
  const int64_t length = grid.length();
  const int64_t first = grid.width - length;
  if (length > 4 * max_length) text.fail(too_long(length));
  const Tensor matrix = Tensor::zeros({length, length});
  Fields fields;
  int64_t i = 0;
  for (; const auto line = next_row(text, fields); ++i) {
    pad_empty_end(*line, grid.width, fields);
    if (std::ssize(fields) != grid.width || i == length) {
      text.fail(line->number, fmt::format("the matrix is not square: row {} has {} values, and the "
                                          "first has {}",
                                          i + 1, fields.size(), grid.width));
    }
    for (int64_t j = 0; j < length; ++j) {
      const std::optional<double> value = cell_value(fields[first + j]);
      if (!value && i != j) {
        text.fail(line->number,
                  fmt::format("the score {} is not a number", excerpt(fields[first + j])));
      }
      const double number = value.value_or(0);
      matrix.data()[i * length + j] =
          std::abs(number) > 3e38 ? std::copysign(INFINITY, number) : number;
    }
  }
  if (i < length) {
    text.fail(fmt::format("the matrix has {} columns but {} rows; is the file whole?", length, i));
  }
  return matrix;
}

}  // namespace

bool is_text_matrix(Text text) {
  const std::optional<Grid> grid = measure(text);
  if (!grid || grid->height == 0) return false;
  const bool is_square = grid->height == grid->length();
  if (grid->width > widest_list) return is_square || !grid->all_pairs;
  return is_square && grid->even && (grid->has_header || !grid->all_pairs);
}

ContactMap read_text_matrix(std::string_view bytes, const MapOptions& options,
                            const FileObserver& observer) {
  const Grid grid = measure({bytes, observer.name}).value();
  if (const int64_t length =
          grid.width == std::ssize(blast_letters) ? raw_couplings_length(grid.rows) : 0) {
    return map_from_square(read_raw_couplings(grid.rows, length), "CCMpred raw couplings", {},
                           Values::scores, observer);
  }
  return map_from_square(read_square(grid), "matrix", {}, options.values, observer);
}

}  // namespace contactnet
