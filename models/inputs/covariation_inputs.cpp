#include <contactnet/models/inputs/covariation_inputs.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include <contactnet/models/inputs/pair_inputs.hpp>

namespace contactnet {
namespace {

/// Training saw no deeper alignment.
constexpr float deepest = 3000;

/// [L, L]: how much of a pair's chance covariation is there, from 0 for columns that no row joins.
Tensor noise_shares(const Tensor& overlap) {
  const int64_t length = overlap.dim(0);
  const float* joint = overlap.data();
  std::vector<float> roots(length);
  for (int64_t i = 0; i < length; ++i) roots[i] = std::pow(joint[i * length + i] + 1e-6F, -0.25F);
  return symmetric_matrix(length, [&](int64_t i, int64_t j) {
    return std::sqrt(joint[i * length + j]) * roots[i] * roots[j];
  });
}

/// The average-product correction where pairs are unequally covered: norm(i, j) is taken to be
/// factor(i) factor(j) share(i, j).
std::vector<float> column_factors(const Tensor& norms, const Tensor& shares) {
  const int64_t length = norms.dim(0);
  const float* norm = norms.data();
  const float* share = shares.data();
  std::vector<float> factors(length, 1);
  for (int round = 0; round < 8; ++round) {
    const std::vector<float> earlier = factors;
    for (int64_t i = 0; i < length; ++i) {
      float found = 0;
      float expected = 1e-9F;
#pragma omp simd reduction(+ : found, expected)
      for (int64_t j = 0; j < length; ++j) {
        found += norm[i * length + j];
        expected += earlier[j] * share[i * length + j];
      }
      // The first round finds the common scale, which later ones would only swing about.
      factors[i] = round % 4 == 0 ? std::sqrt(earlier[i] * found / expected)
                                  : (earlier[i] + 3 * found / expected) / 4;
    }
  }
  return factors;
}

/// For each column, the mean of value(i, j) over the covered pairs of the columns around it.
template <typename Value>
std::vector<float> local_means(const Tensor& shares, Value value) {
  constexpr int64_t reach = 24;
  const int64_t length = shares.dim(0);
  const float* share = shares.data();
  std::vector<double> sums(length + 1);
  std::vector<double> counts(length + 1);
  for (int64_t i = 0; i < length; ++i) {
    sums[i + 1] = sums[i];
    counts[i + 1] = counts[i];
    for (int64_t j = 0; j < length; ++j) {
      sums[i + 1] += share[i * length + j] * value(i * length + j);
      counts[i + 1] += share[i * length + j];
    }
  }
  std::vector<float> means(length);
  for (int64_t i = 0; i < length; ++i) {
    const int64_t first = std::max<int64_t>(i - reach, 0);
    const int64_t end = std::min(i + reach + 1, length);
    means[i] = static_cast<float>((sums[end] - sums[first]) / (counts[end] - counts[first] + 1e-6));
  }
  return means;
}

}  // namespace

float depth_input(float effective_rows) {
  return std::log(std::clamp(effective_rows, 1.0F, deepest)) / 3 - 1;
}

Tensor column_input(const Alignment& alignment, const Tensor& pssm,
                    std::span<const float> weights) {
  constexpr int64_t amino_acids = state_count - 1;
  const int64_t length = alignment.length();
  std::vector<float> reaching(length);
  std::vector<float> gaps(length);
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const std::span<const uint8_t> states = alignment.row(row);
    int64_t first = 0;
    int64_t end = length;
    while (first < end && states[first] == 0) ++first;
    while (first < end && states[end - 1] == 0) --end;
    for (int64_t i = first; i < end; ++i) {
      reaching[i] += weights[row];
      gaps[i] += states[i] == 0 ? weights[row] : 0;
    }
  }
  Tensor input = Tensor::zeros({1, 1, length, column_channels});
  const float* scores = pssm.data();
  for (int64_t i = 0; i < length; ++i) {
    float* column = input.data() + i * column_channels;
    for (int64_t a = 0; a < amino_acids; ++a) column[a] = scores[i * amino_acids + a] / 3;
    column[amino_acids + alignment.row(0)[i]] = 1;
    column[column_channels - 2] = 3 * gaps[i] / std::max(reaching[i], 1.0F);
    column[column_channels - 1] = depth_input(reaching[i]);
  }
  return input;
}

CouplingSummary summarise_covariation(const Covariation& covariation, const ChainLayout& chains) {
  const int64_t length = covariation.norms.dim(0);
  const Tensor shares = noise_shares(covariation.overlap);
  const std::vector<float> factors = column_factors(covariation.norms, shares);
  const float* norm = covariation.norms.data();
  const float* share = shares.data();
  const float* overlap = covariation.overlap.data();
  const Tensor excesses = symmetric_matrix(length, [&](int64_t i, int64_t j) {
    return norm[i * length + j] - factors[i] * factors[j] * share[i * length + j];
  });
  const float* excess = excesses.data();
  const std::vector<float> levels = local_means(shares, [&](int64_t at) { return norm[at]; });
  const std::vector<float> variances =
      local_means(shares, [&](int64_t at) { return excess[at] * excess[at]; });

  // An alignment with no signal leaves only rounding errors, which must not be magnified.
  constexpr float least_deviation = 2e-3F;
  const auto deviation = [&](int64_t i, int64_t j) {
    return std::sqrt((variances[i] + variances[j]) / 2) + least_deviation;
  };
  const Tensor scores = symmetric_matrix(
      length, [&](int64_t i, int64_t j) { return excess[i * length + j] / deviation(i, j); });
  const float* score = scores.data();
  return {scores,
          stack_channels(
              {symmetric_matrix(length,
                                [&](int64_t i, int64_t j) {
                                  const float level = (levels[i] + levels[j]) / 2;
                                  return compressed(
                                      (norm[i * length + j] - level * share[i * length + j]) /
                                      (level / 2 + least_deviation));
                                }),
               symmetric_matrix(
                   length, [&](int64_t i, int64_t j) { return compressed(score[i * length + j]); }),
               rank_scaled(map_from_matrix(scores, chains)),
               symmetric_matrix(length,
                                [&](int64_t i, int64_t j) {
                                  return std::log(deviation(i, j) / least_deviation) / 2;
                                }),
               symmetric_matrix(length, [&](int64_t i, int64_t j) {
                 return std::log(std::clamp(overlap[i * length + j], 1.0F, deepest)) / 4;
               })})};
}

}  // namespace contactnet
