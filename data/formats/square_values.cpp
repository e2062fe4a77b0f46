#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/value_order.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {
namespace {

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

bool is_like_errors(std::span<const float> values, int64_t length) {
  double difference = 0;
  double sum = 0;
  int64_t small_diagonal = 0;
  constexpr int64_t band = 8;
  for (int64_t i = 0; i < length; ++i) {
    small_diagonal += values[i * length + i] > 0 && values[i * length + i] < 1;
    for (int64_t j = i + 1; j < std::min(length, i + band); ++j) {
      const float upper = values[i * length + j];
      const float lower = values[j * length + i];
      if (!std::isfinite(upper + lower)) continue;
      difference += std::abs(upper - lower);
      sum += std::abs(upper + lower) / 2;
    }
  }
  return 2 * small_diagonal > length || difference > 0.08 * sum;
}

/// From 1 for the best down, in equal steps.
void score_by_rank(std::vector<Contact>& pairs) {
  std::ranges::sort(pairs, {}, &Contact::score);
  const auto count = static_cast<float>(pairs.size());
  for (auto first = pairs.begin(); first != pairs.end();) {
    const auto end =
        std::ranges::upper_bound(first, pairs.end(), first->score, {}, &Contact::score);
    for (; first != end; ++first) first->score = static_cast<float>(end - pairs.begin()) / count;
  }
}

}  // namespace

ContactMap scored_by(const ValueOrder& order, ContactMap map, const FileObserver& observer) {
  if (order.values == Values::ranks) score_by_rank(map.contacts);
  if (order.values == Values::distances) {
    if (map.length > max_length) observer.fail(too_long(map.length));
    std::vector<float> distances(map.length * map.length, NAN);
    for (int64_t i = 0; i < map.length; ++i) distances[i * map.length + i] = 0;
    for (const auto& [i, j, value] : map.contacts) {
      distances[i * map.length + j] = -value * order.angstroms_per_unit;
    }
    ContactMap close = map_from_distances(std::move(distances), map.length);
    close.sequence = std::move(map.sequence);
    close.format = map.format + " of distances";
    close.chains = map.chains;
    return close;
  }
  for (const auto& [i, j, score] : map.contacts) {
    if (std::isfinite(score)) continue;
    observer.fail(fmt::format("the score of the pair ({}, {}) is {}, not a finite number", i + 1,
                              j + 1, score));
  }
  return map;
}

ContactMap map_from_square(const Tensor& matrix, std::string format, ValueClues clues,
                           Values chosen, const FileObserver& observer) {
  const int64_t length = matrix.dim(0);
  if (length < 2) observer.fail("a map needs two positions or more");
  mirror_lone_triangle(matrix.values(), length);
  clues.like_errors = is_like_errors(matrix.values(), length);
  ContactMap map = map_from_matrix(matrix);
  map.format = std::move(format);
  const ValueOrder order = order_of(map.contacts, clues, chosen, observer);
  for (Contact& pair : map.contacts) pair.score *= order.sign();
  return scored_by(order, std::move(map), observer);
}

ContactMap map_from_distances(std::vector<float> distances, int64_t length) {
  ContactMap map{.length = length, .complete = true};
  for (int i = 0; i < length; ++i) {
    for (int j = i + 1; j < length; ++j) {
      float& apart = distances[i * length + j];
      // Zero and less mark a missing residue in many files.
      if (!(apart > 0)) apart = NAN;
      // So that an endless distance is far, and still a number.
      apart = std::min(apart, 1e6F);
      distances[j * length + i] = apart;
      if (apart < contact_distance)
        map.contacts.push_back({i, j, 1 - apart / (2 * contact_distance)});
    }
  }
  map.distances = std::move(distances);
  return map;
}

}  // namespace contactnet
