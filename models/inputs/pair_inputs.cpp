#include <contactnet/models/inputs/pair_inputs.hpp>

#include <algorithm>
#include <cmath>

namespace contactnet {
namespace {

template <typename Value>
Tensor symmetric_matrix(int64_t length, Value value) {
  Tensor matrix = Tensor::zeros({length, length});
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j) {
      matrix.data()[i * length + j] = matrix.data()[j * length + i] = value(i, j);
    }
  }
  return matrix;
}

}  // namespace

Spread spread_of(const Tensor& matrix) {
  const int64_t length = matrix.dim(0);
  double sum = 0;
  double squares = 0;
  for (int64_t i = 0; i < length; ++i) {
    for (const double value : matrix.values().subspan(i * length, i)) {
      sum += value;
      squares += value * value;
    }
  }
  const double count = std::max(0.5 * static_cast<double>(length * (length - 1)), 1.0);
  const double mean = sum / count;
  // An alignment with no signal leaves only rounding errors, which must not be magnified.
  constexpr double least_deviation = 1e-3;
  const double deviation =
      std::sqrt(std::max(squares / count - mean * mean, 0.0)) + least_deviation;
  return {static_cast<float>(mean), static_cast<float>(deviation)};
}

Tensor standardised(const Tensor& matrix) {
  const Spread spread = spread_of(matrix);
  const int64_t length = matrix.dim(0);
  return symmetric_matrix(length, [&](int64_t i, int64_t j) {
    const float score = (matrix.data()[i * length + j] - spread.mean) / spread.deviation;
    return score / std::sqrt(1 + std::abs(score) / 2);
  });
}

Tensor rank_scaled(const ContactMap& map) {
  constexpr int64_t lists = 5;
  std::vector<Contact> ranked = top_contacts(map, lists * map.length);
  // A tie that the cut would split is taken whole.
  if (!ranked.empty()) {
    const auto kept = [lowest = ranked.back().score](const Contact& pair) {
      return pair.score >= lowest && pair.j - pair.i >= min_separation;
    };
    const int64_t count = std::ranges::count_if(map.contacts, kept);
    if (count > std::ssize(ranked)) ranked = top_contacts(map, count);
  }
  Tensor matrix = Tensor::zeros({map.length, map.length});
  for (auto first = ranked.begin(); first != ranked.end();) {
    const auto end = std::find_if(first, ranked.end(),
                                  [&](const Contact& pair) { return pair.score != first->score; });
    const float rank =
        static_cast<float>((first - ranked.begin()) + (end - 1 - ranked.begin())) / 2;
    const float depth = rank / static_cast<float>(map.length);
    const float value = std::max((lists - depth) / (lists * (1 + depth)), 0.0F);
    for (; first != end; ++first) {
      matrix.data()[first->i * map.length + first->j] = value;
      matrix.data()[first->j * map.length + first->i] = value;
    }
  }
  return matrix;
}

std::vector<Tensor> position_matrices(int64_t length) {
  // Beyond these limits a network would meet values that training never showed it.
  constexpr int64_t farthest = 96;
  constexpr int64_t longest = 300;
  std::vector<float> logs(farthest + 1);
  for (int64_t step = 1; step <= farthest; ++step) logs[step] = std::log(static_cast<float>(step));
  return {symmetric_matrix(length,
                           [](int64_t i, int64_t j) { return 4 / static_cast<float>(1 + j - i); }),
          symmetric_matrix(
              length, [&](int64_t i, int64_t j) { return logs[std::min(j - i, farthest)] - 3.5F; }),
          Tensor::filled({length, length},
                         std::log(static_cast<float>(std::min(length, longest)) / 150))};
}

Tensor stack_channels(const std::vector<Tensor>& matrices) {
  const int64_t length = matrices[0].dim(0);
  const int64_t channels = std::ssize(matrices);
  Tensor stacked = Tensor::zeros({1, length, length, channels});
  for (int64_t pair = 0; pair < length * length; ++pair) {
    for (int64_t c = 0; c < channels; ++c)
      stacked.data()[pair * channels + c] = matrices[c].data()[pair];
  }
  return stacked;
}

}  // namespace contactnet
