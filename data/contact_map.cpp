#include <contactnet/data/contact_map.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/core/error.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/selection.hpp>

namespace contactnet {

Query query_of(const ContactMap& map) {
  return {.sequence = map.sequence, .length = map.length, .chains = map.chains};
}

ContactMap map_from_matrix(const Tensor& matrix, const ChainLayout& chains) {
  if (matrix.shape().size() != 2 || matrix.dim(0) != matrix.dim(1)) {
    throw InputError(fmt::format("a map must be square, not {}", to_string(matrix.shape())));
  }
  const int64_t length = matrix.dim(0);
  const std::span<const float> values = matrix.values();
  ContactMap map{.length = length, .chains = chains};
  map.contacts.reserve(length * (length - 1) / 2);
  bool has_negative = false;
  for (int i = 0; i < length; ++i) {
    for (int j = i + 1; j < length; ++j) {
      const float score = values[i * length + j] / 2 + values[j * length + i] / 2;
      has_negative |= score < 0;
      if (!std::isnan(score)) map.contacts.push_back({i, j, score});
    }
  }
  if (!has_negative)
    map.zeros = std::erase_if(map.contacts, [](const Contact& c) { return c.score == 0; });
  map.complete = has_one_score(map.contacts);
  return map;
}

Tensor matrix_from_map(const ContactMap& map) {
  if (map.length > max_length) throw InputError(too_long(map.length));
  float lowest = 0;
  for (const Contact& contact : map.contacts) lowest = std::min(lowest, contact.score);
  const int64_t length = map.length;
  Tensor matrix = Tensor::filled({length, length}, 2 * lowest);
  const std::span<float> values = matrix.values();
  for (int64_t i = 0; i < length; ++i) values[i * length + i] = 0;
  for (const auto& [i, j, score] : map.contacts) {
    values[i * length + j] = values[j * length + i] = score;
  }
  return matrix;
}

Tensor average_product_corrected(const Tensor& matrix) {
  const int64_t length = matrix.dim(0);
  const std::span<const float> values = matrix.reshaped({length, length}).values();
  std::vector<double> sums(length);
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = 0; j < length; ++j) sums[i] += i == j ? 0 : values[i * length + j];
  }
  const double total = std::reduce(sums.begin(), sums.end());
  const auto size = static_cast<double>(length);
  const double scale = total == 0 ? 0 : size / ((size - 1) * total);
  Tensor corrected = Tensor::zeros({length, length});
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = 0; j < length; ++j) {
      const double value = values[i * length + j] - sums[i] * sums[j] * scale;
      corrected.data()[i * length + j] = i == j ? 0 : static_cast<float>(value);
    }
  }
  return corrected;
}

std::vector<Contact> top_contacts(const ContactMap& map, int64_t count, int separation) {
  if (count <= 0) return {};
  const PairSelection best{.top = ListSize::pairs(count), .separation = separation};
  std::vector<Contact> pairs = candidates_of(map, best).pairs;
  if (std::ssize(pairs) > count) pairs.resize(count);
  return pairs;
}

void check_map(const ContactMap& map, const Query& query) {
  if (const auto difference = first_difference(map.sequence, map.length, query)) {
    throw InputError("the map is of another sequence: " + *difference);
  }
  if (map.length > max_length) throw InputError(too_long(map.length));
  std::vector<bool> seen(map.length * map.length);
  for (const Contact& pair : map.contacts) {
    const auto [i, j, score] = pair;
    const auto refuse = [&](std::string_view cause) {
      throw InputError(
          fmt::format("the map's pair ({}, {}), counted from 0, {}", pair.i, pair.j, cause));
    };
    if (i < 0 || i >= j || j >= map.length) refuse("breaks the rule 0 <= i < j < length");
    if (!std::isfinite(score)) refuse("has a score that is not finite");
    if (seen[i * map.length + j]) refuse("is listed twice");
    seen[i * map.length + j] = true;
  }
}

}  // namespace contactnet
