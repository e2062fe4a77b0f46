#include <contactnet/data/formats/raw_couplings.hpp>

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/formats/residues.hpp>

namespace contactnet {
namespace {

constexpr size_t amino_acids = blast_letters.size();
constexpr size_t states = amino_acids + 1;

/// The pair in the "# i j" that opens a block of raw couplings.
std::optional<std::pair<int, int>> block_header(const Line& line, Fields& fields) {
  if (!line.text.starts_with('#')) return std::nullopt;
  split_fields(line.text.substr(1), fields);
  if (fields.size() != 2 || !parse_integer(fields[0]) || !parse_integer(fields[1]))
    return std::nullopt;
  return std::pair(*parse_integer(fields[0]), *parse_integer(fields[1]));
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

}  // namespace

int64_t raw_couplings_length(Text text) {
  Fields fields;
  int64_t rows = 0;
  while (const auto line = text.next()) {
    if (block_header(*line, fields)) return rows;
    rows += !line->text.starts_with('#');
  }
  return 0;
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

}  // namespace contactnet
