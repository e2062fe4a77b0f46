#include <contactnet/train/data/simulated_maps.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include <contactnet/kernels/elementwise.hpp>

namespace contactnet {
namespace {

constexpr float far = -1.5F;

/// Positive for a contact, falling to `far` with distance. Positions wrap round the chain.
float closeness(const NativeContacts& native, int64_t i, int64_t j) {
  const auto wrapped = [&](int64_t position) {
    if (position >= 0 && position < native.length) return position;
    return (position % native.length + native.length) % native.length;
  };
  const int64_t pair = wrapped(i) * native.length + wrapped(j);
  if (native.labels[pair] == PairLabel::unknown) return far;
  if (native.distances.empty()) return native.labels[pair] == PairLabel::contact ? 0.7F : -0.8F;
  return std::clamp((contact_distance - native.distances[pair]) / 4, far, 0.8F);
}

/// For each residue, the number of its segment. Segments are as long as strands and helices.
std::vector<int64_t> random_segments(int64_t length, Random& random) {
  std::vector<int64_t> segments;
  for (int64_t segment = 0; std::ssize(segments) < length; ++segment) {
    segments.insert(segments.end(), random.integer(6, 22), segment);
  }
  segments.resize(length);
  return segments;
}

/// The true closeness, with this share of the pairs of segments out of register.
Tensor shifted_truth(const NativeContacts& native, float share, Random& random) {
  const int64_t length = native.length;
  const std::vector<int64_t> segments = random_segments(length, random);
  const int64_t count = segments.back() + 1;
  std::vector<int> shifts(count * count);
  for (int& shift : shifts)
    shift = random.chance(share) ? random.pick<int>({-4, -3, -2, -2, -1, 1, 2, 2, 3, 4}) : 0;
  Tensor scores = Tensor::zeros({length, length});
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j) {
      const int shift = j - i < 10 ? 0 : shifts[segments[i] * count + segments[j]];
      scores.data()[i * length + j] = closeness(native, i, std::min(j + shift, length - 1));
    }
  }
  return scores;
}

/// Each pair gets the strongest evidence near it, fading with distance.
Tensor spread_evidence(const Tensor& evidence) {
  constexpr float fading = 0.5F;
  const int64_t length = evidence.dim(0);
  Tensor spread = Tensor::zeros(evidence.shape());
  float* value = spread.data();
  for (int64_t at = 0; at < spread.size(); ++at) {
    const bool counts = at % length - at / length >= min_separation;
    value[at] = counts ? std::clamp(evidence.data()[at] - 1.5F, 0.0F, 3.0F) : 0;
  }
  for (const int64_t step : {int64_t{1}, length}) {
    for (int64_t at = step; at < spread.size(); ++at)
      value[at] = std::max(value[at], value[at - step] - fading);
    for (int64_t at = spread.size() - 1; at >= step; --at)
      value[at - step] = std::max(value[at - step], value[at] - fading);
  }
  return spread;
}

}  // namespace

void add_scaled(const Tensor& scores, float factor, const Tensor& other) {
  std::ranges::transform(scores.values(), other.values(), scores.data(),
                         [=](float a, float b) { return a + factor * b; });
}

Tensor as_logits(Tensor probabilities) {
  for (float& value : probabilities.values())
    value = std::log((value + 1e-6F) / (1 - value + 1e-6F));
  return probabilities;
}

void add_smooth_noise(const Tensor& scores, int64_t cell, float deviation, Random& random) {
  const int64_t length = scores.dim(0);
  const int64_t side = length / cell + 3;
  std::vector<float> corners(side * side);
  for (float& corner : corners) corner = deviation * random.normal();
  const auto blend = [&](float low, float high, int64_t position) {
    return low + (high - low) * static_cast<float>(position % cell) / static_cast<float>(cell);
  };
  const int64_t offset = random.integer(0, cell - 1);
  std::vector<float> line(side);
  for (int64_t i = 0; i < length; ++i) {
    const float* above = corners.data() + (i + offset) / cell * side;
    for (int64_t x = 0; x < side; ++x) line[x] = blend(above[x], above[x + side], i + offset);
    for (int64_t j = i + 1; j < length; ++j) {
      const int64_t x = (j + offset) / cell;
      scores.data()[j * length + i] = scores.data()[i * length + j] +=
          blend(line[x], line[x + 1], j + offset);
    }
  }
}

void add_true_contacts(const Tensor& scores, const NativeContacts& native, float strength,
                       Random& random) {
  for (int64_t i = 0; i < native.length; ++i) {
    for (int64_t j = i + 1; j < native.length; ++j) {
      if (native.label(i, j) != PairLabel::contact) continue;
      scores.data()[j * native.length + i] = scores.data()[i * native.length + j] +=
          strength * std::pow(random.uniform(), 2.0F);
    }
  }
}

void add_true_patches(const Tensor& logits, const NativeContacts& native, float strength,
                      Random& random) {
  const int64_t length = native.length;
  const Tensor known = Tensor::filled({length, length}, strength);
  add_smooth_noise(known, random.integer(8, 24), strength, random);
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j) {
      float nearby = 0;
      for (int around = 0; around < 9; ++around)
        nearby += closeness(native, i + around / 3 - 1, j + around % 3 - 1) / 9;
      logits.data()[j * length + i] = logits.data()[i * length + j] +=
          std::max(known.data()[i * length + j], 0.0F) * nearby;
    }
  }
}

Tensor decoy_scores(const NativeContacts& decoy, int64_t length, Random& random) {
  const int64_t start = random.integer(0, std::max<int64_t>(decoy.length - length, 0));
  Tensor scores = Tensor::zeros({length, length});
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j) {
      // A shorter decoy would come round to its own diagonal.
      const float value =
          j - i > decoy.length - min_separation ? far : closeness(decoy, start + i, start + j);
      scores.data()[i * length + j] = scores.data()[j * length + i] = value;
    }
  }
  return scores;
}

Tensor simulate_prediction(const NativeContacts& native, const NativeContacts& decoy,
                           const Tensor& evidence, float quality, Random& random) {
  const int64_t length = native.length;
  const float flaws = 1 - quality;
  Tensor scores = shifted_truth(native, flaws * random.uniform(0, 0.6F), random);
  const Tensor wrong = decoy_scores(decoy, length, random);
  const Tensor support = spread_evidence(evidence);
  const Tensor luck = Tensor::filled({length, length}, 7 * quality - 3.5F);
  add_smooth_noise(luck, random.integer(8, 24), 2.5F, random);

  const float reliance = random.uniform(0.5F, 2);
  const float doubt = random.uniform(0, 0.8F);
  const float nearness = random.uniform(0, 0.25F);
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j) {
      const int64_t at = i * length + j;
      const float remoteness = std::log(static_cast<float>(j - i) / 24);
      const float known =
          activate(Activation::sigmoid,
                   1.5F * (luck.data()[at] + reliance * support.data()[at] - remoteness));
      scores.data()[at] = known * scores.data()[at] + (1 - known) * (wrong.data()[at] - doubt) -
                          nearness * remoteness + 0.06F * reliance * support.data()[at];
    }
  }
  add_smooth_noise(scores, 1, random.uniform(0.03F, 0.15F + 0.25F * flaws), random);
  add_smooth_noise(scores, random.integer(3, 8), random.uniform(0.1F, 0.25F + 0.3F * flaws),
                   random);
  return scores;
}

}  // namespace contactnet
