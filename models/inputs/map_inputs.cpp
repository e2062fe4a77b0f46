#include <contactnet/models/inputs/map_inputs.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <contactnet/models/inputs/pair_inputs.hpp>

namespace contactnet {
namespace {

/// Closer neighbours are left out: their distances tell how a model was built, not how well.
constexpr int nearest_shown = 3;

float ramp(float distance, float from, float to) {
  return std::clamp((to - distance) / (to - from), 0.0F, 1.0F);
}

/// Calls fill(i, j, channels) for i < j, and mirrors what it writes.
template <typename Fill>
Tensor symmetric_image(int64_t length, int64_t channels, Fill fill) {
  Tensor image = Tensor::zeros({1, length, length, channels});
  float* values = image.data();
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j) {
      float* pair = values + (i * length + j) * channels;
      fill(i, j, pair);
      std::copy_n(pair, channels, values + (j * length + i) * channels);
    }
  }
  return image;
}

/// NaN where the map has none to show.
float shown_distance(const ContactMap& map, int64_t i, int64_t j) {
  const bool shown = !map.distances.empty() && map.chains.separation(i, j) >= nearest_shown;
  return shown ? map.distances[i * map.length + j] : NAN;
}

}  // namespace

Prior::Prior(const Tensor& contacts, Tensor distances)
    : contacts_(contacts.reshaped({contacts.dim(1), contacts.dim(1)})),
      cumulative_(std::move(distances)) {
  float* bins = cumulative_.data();
  for (int64_t pair = 0; pair < contacts_.size(); ++pair, bins += distance_bins) {
    bins[0] = 0;
    std::partial_sum(bins, bins + distance_bins, bins);
  }
}

float Prior::closer_than(int64_t pair, float angstroms) const {
  const float below = std::clamp(distance_position(angstroms) - 1, 0.0F, distance_bins - 1.001F);
  const auto bin = static_cast<int64_t>(below);
  const float* sums = cumulative_.data() + pair * distance_bins + bin;
  return sums[0] + (below - static_cast<float>(bin)) * (sums[1] - sums[0]);
}

Tensor Prior::input() const {
  const int64_t length = contacts_.dim(0);
  const float* chances = contacts_.data();
  return symmetric_image(length, channels, [&](int64_t i, int64_t j, float* values) {
    const int64_t pair = i * length + j;
    *values++ = bounded_logit(chances[pair]) / 3 + 1.5F;
    *values++ = 3 * chances[pair];
    for (const float edge : {6.0F, 10.0F, 12.0F, 16.0F, 20.0F})
      *values++ = 2 * closer_than(pair, edge);
  });
}

Tensor candidate_input(const Candidates& candidates, int64_t length) {
  Tensor input = Tensor::zeros({1, length, length, 1});
  float* values = input.data();
  for (size_t k = 0; k < candidates.pairs.size(); ++k) {
    const Contact& pair = candidates.pairs[k];
    values[pair.i * length + pair.j] = values[pair.j * length + pair.i] = candidates.shares[k];
  }
  return input;
}

Tensor edge_input(const Tensor& ranks) {
  const int64_t length = ranks.dim(0);
  const float* weights = ranks.data();
  std::vector<float> inverse_roots(length);
  for (int64_t i = 0; i < length; ++i) {
    inverse_roots[i] =
        1 / std::sqrt(std::reduce(weights + i * length, weights + (i + 1) * length, 1.0F));
  }
  Tensor input = Tensor::zeros({1, length, length, 1});
  float* edges = input.data();
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = 0; j < length; ++j) {
      const float weight = i == j ? 1 : weights[i * length + j];
      edges[i * length + j] = weight * inverse_roots[i] * inverse_roots[j];
    }
  }
  return input;
}

Tensor whole_map_input(const ContactMap& map, const Tensor& ranks) {
  const int64_t length = map.length;
  const bool probabilities =
      !map.complete && std::ranges::all_of(map.contacts, [&](const Contact& pair) {
        return map.chains.separation(pair.i, pair.j) < min_separation ||
               (pair.score >= 0 && pair.score <= 1);
      });
  std::vector<float> scores(length * length, NAN);
  for (const auto& [i, j, score] : map.contacts) {
    if (map.chains.separation(i, j) >= min_separation) scores[i * length + j] = score;
  }
  const float* rank = ranks.data();
  return symmetric_image(length, whole_map_channels, [&](int64_t i, int64_t j, float* values) {
    const int64_t pair = i * length + j;
    // Most pairs are 0, so these factors bring the channels' spread near that of the others.
    values[0] = 4 * rank[pair];
    // Pairs past the ranks' end are left out, so that it does not matter where a list was cut.
    if (probabilities && rank[pair] > 0) {
      values[1] = 3 * scores[pair];
      values[2] = std::clamp(bounded_logit(scores[pair]) / 3 + 1, 0.0F, 3.0F);
    }
    if (!map.complete) return;
    const float distance = shown_distance(map, i, j);
    values[3] = std::isnan(scores[pair]) ? 0 : 2;
    values[4] = map.distances.empty() ? 1 : 0;
    if (std::isnan(distance)) return;
    values[5] = 1;
    values[6] = 2 * ramp(distance, 4, 7);
    values[7] = 2 * ramp(distance, 6.5F, 10);
    values[8] = 2 * ramp(distance, 9, 15);
    values[9] = 1.5F * ramp(distance, 13, 26);
  });
}

Tensor agreement_input(const ContactMap& map, const Tensor& ranks, const Prior& prior) {
  constexpr float farthest = 20;
  const float* rank = ranks.data();
  const float* chances = prior.contacts().data();
  return symmetric_image(map.length, agreement_channels, [&](int64_t i, int64_t j, float* values) {
    const int64_t pair = i * map.length + j;
    if (rank[pair] > 0) values[0] = std::sqrt(rank[pair]) * (bounded_logit(chances[pair]) + 2) / 2;
    const float distance = shown_distance(map, i, j);
    if (std::isnan(distance)) return;
    const float below = prior.closer_than(pair, distance - 1);
    const float up_to = distance + 1 < farthest ? prior.closer_than(pair, distance + 1) : 1;
    values[1] = std::log(std::max(up_to - below, 0.0F) + 2e-3F) / 2;
    values[2] = 2 * (below + up_to - 1);
  });
}

}  // namespace contactnet
