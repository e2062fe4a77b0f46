#include <contactnet/data/formats/contact_matrix.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {
namespace {

constexpr size_t widest_list = 13;
constexpr size_t amino_acids = 20;
constexpr size_t states = amino_acids + 1;

/// The next line that is not a comment, split into `fields`.
std::optional<Line> next_row(Text& text, Fields& fields) {
  while (const auto line = text.next()) {
    if (line->text.starts_with('#')) continue;
    split_fields(line->text, fields);
    if (!fields.empty()) return line;
  }
  return std::nullopt;
}

/// Leaves the text before its first row of numbers, which is put into `fields`.
bool skip_titles(Text& text, Fields& fields) {
  for (Text ahead = text; next_row(ahead, fields); text = ahead) {
    if (fields[0].empty()) fields.erase(fields.begin());  // the corner of a labelled table
    if (is_numeric_row(fields)) return true;
    if (is_pair_row(fields)) return false;
  }
  return false;
}

/// Whether the row is the column labels that pandas and spreadsheets write: 0, 1, ... or 1, 2, ...
bool are_labels(const Fields& fields) {
  const int first = parse_integer(fields[0]).value_or(-1);
  for (size_t k = 0; k < fields.size(); ++k) {
    if (parse_integer(fields[k]) != first + static_cast<int>(k)) return false;
  }
  return fields.size() > 3 && (first == 0 || first == 1);
}

/// The pair in the "# i j" that opens a block of raw couplings.
std::optional<std::pair<int, int>> block_header(const Line& line, Fields& fields) {
  if (!line.text.starts_with('#')) return std::nullopt;
  split_fields(line.text.substr(1), fields);
  if (fields.size() != 2 || !parse_integer(fields[0]) || !parse_integer(fields[1]))
    return std::nullopt;
  return std::pair(*parse_integer(fields[0]), *parse_integer(fields[1]));
}

/// The number of rows of fields before the first block of raw couplings; 0 if there is no block.
int64_t raw_couplings_length(Text text) {
  Fields fields;
  int64_t rows = 0;
  while (const auto line = text.next()) {
    if (block_header(*line, fields)) return rows;
    rows += !line->text.starts_with('#');
  }
  return 0;
}

/// The norm of a block's amino-acid part, less the whole block's mean.
float read_block_norm(Text& text, Fields& fields) {
  std::array<float, states * states> block{};
  for (size_t a = 0; a < states; ++a) {
    const auto line = text.next();
    if (!line) text.fail("the couplings are cut off");
    split_fields(line->text, fields);
    if (fields.size() != states) text.fail(line->number, "a row of couplings must have 21 values");
    for (size_t b = 0; b < states; ++b) {
      block[a * states + b] = finite_number(fields[b], "coupling", text, line->number);
    }
  }
  const double mean = std::accumulate(block.begin(), block.end(), 0.0) / block.size();
  double sum = 0;
  for (size_t a = 0; a < amino_acids; ++a) {
    for (size_t b = 0; b < amino_acids; ++b) sum += std::pow(block[a * states + b] - mean, 2);
  }
  return static_cast<float>(std::sqrt(sum));
}

Tensor read_raw_couplings(Text text, int64_t length) {
  if (length > max_length) text.fail(too_long(length));
  const Tensor norms = Tensor::zeros({length, length});
  Fields fields;
  int64_t blocks = 0;
  while (const auto line = text.next()) {
    const auto pair = block_header(*line, fields);
    if (!pair) continue;
    const auto [i, j] = *pair;
    if (i < 0 || i >= j || j >= length) {
      text.fail(line->number, fmt::format("this pair is not among the {} positions", length));
    }
    norms.data()[i * length + j] = norms.data()[j * length + i] = read_block_norm(text, fields);
    ++blocks;
  }
  if (blocks != length * (length - 1) / 2) text.fail("the couplings of some pairs are missing");
  return average_product_corrected(norms);
}

Tensor read_square(Text& text, int64_t length, bool labelled) {
  if (length > 4 * max_length) text.fail(too_long(length));
  const Tensor matrix = Tensor::zeros({length, length});
  Fields fields;
  int64_t i = 0;
  for (; const auto line = next_row(text, fields); ++i) {
    const int64_t first = labelled && std::ssize(fields) == length + 1 ? 1 : 0;
    if (std::ssize(fields) - first != length || i == length) {
      text.fail(line->number, fmt::format("the matrix is not square: row {} has {} values, and the "
                                          "first has {}",
                                          i + 1, fields.size(), length));
    }
    for (int64_t j = 0; j < length; ++j) {
      if (j == i) continue;
      matrix.data()[i * length + j] = finite_number(fields[first + j], "score", text, line->number);
    }
  }
  if (i < length) {
    text.fail(fmt::format("the matrix has {} columns but {} rows; is the file whole?", length, i));
  }
  return matrix;
}

/// Neighbours a few angstroms apart, and most pairs much farther: no predictor scores like that.
bool holds_distances(std::span<const float> values, int64_t length) {
  int64_t bonded = 0;
  int64_t neighbours = 0;
  int64_t far = 0;
  int64_t others = 0;
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j) {
      const float value = std::max(values[i * length + j], values[j * length + i]);
      if (std::isnan(value)) continue;
      (j == i + 1 ? neighbours : others) += 1;
      bonded += j == i + 1 && value > 2.5F && value < contact_distance;
      far += j > i + 1 && value > contact_distance;
    }
  }
  return bonded > 0.9 * neighbours && 2 * far > others;
}

/// If one triangle is all zeros or all NaN, copies the other into it.
void mirror_lone_triangle(std::span<float> values, int64_t length) {
  bool filled[2] = {false, false};
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = 0; j < length; ++j)
      filled[i < j] |= i != j && std::abs(values[i * length + j]) > 0;
  }
  if (filled[0] == filled[1]) return;
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = 0; j < length; ++j) {
      if (filled[i < j]) values[j * length + i] = values[i * length + j];
    }
  }
}

}  // namespace

bool is_text_matrix(Text text) {
  Fields fields;
  for (Text header = text; next_row(header, fields) && !is_numeric_row(fields);) {
    if (pair_columns(fields)) return false;
    if (is_pair_row(fields)) break;
  }
  if (!skip_titles(text, fields)) return false;
  const size_t width = fields.size();
  if (width > widest_list || are_labels(fields)) return true;
  size_t rows = 0;
  bool all_pairs = true;
  for (; rows <= width && next_row(text, fields); ++rows) {
    if (fields.size() != width) return false;
    all_pairs &= is_pair_row(fields) && parse_number(fields[0]) != parse_number(fields[1]);
  }
  return rows == width && !all_pairs;
}

ContactMap read_text_matrix(Text text, const FileObserver& observer) {
  Fields fields;
  skip_titles(text, fields);
  const int64_t width = std::ssize(fields);
  if (const int64_t length = width == amino_acids ? raw_couplings_length(text) : 0) {
    return map_from_square(read_raw_couplings(text, length), "CCMpred raw couplings", observer);
  }
  const bool labelled = are_labels(fields);
  if (labelled) next_row(text, fields);
  return map_from_square(read_square(text, width, labelled), "matrix", observer);
}

ContactMap map_from_square(const Tensor& matrix, std::string format, const FileObserver& observer) {
  const int64_t length = matrix.dim(0);
  if (length < 2) observer.fail("a map needs two positions or more");
  mirror_lone_triangle(matrix.values(), length);
  ContactMap map;
  if (holds_distances(matrix.values(), length)) {
    observer.warn("the values are distances; the pairs under 8 angstroms are taken, closest first");
    map = map_from_distances({matrix.values().begin(), matrix.values().end()}, length);
    format += " of distances";
  } else {
    map = map_from_matrix(matrix);
  }
  for (const auto& [i, j, score] : map.contacts) {
    if (std::isfinite(score)) continue;
    observer.fail(fmt::format("the score of the pair ({}, {}) is {}, not a finite number", i + 1,
                              j + 1, score));
  }
  map.format = std::move(format);
  return map;
}

ContactMap map_from_distances(std::vector<float> distances, int64_t length) {
  ContactMap map{.length = length, .complete = true};
  for (int i = 0; i < length; ++i) {
    for (int j = i + 1; j < length; ++j) {
      float& apart = distances[i * length + j];
      // Zero and less mark a missing residue in many files.
      if (!(apart > 0)) apart = NAN;
      distances[j * length + i] = apart;
      if (apart < contact_distance)
        map.contacts.push_back({i, j, 1 - apart / (2 * contact_distance)});
    }
  }
  map.distances = std::move(distances);
  return map;
}

}  // namespace contactnet
