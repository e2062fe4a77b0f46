#include <contactnet/models/inputs/pair_inputs.hpp>

#include <algorithm>
#include <cmath>

#include <contactnet/data/selection.hpp>

namespace contactnet {
namespace {

/// Beyond this a network would meet separations that training never showed it.
constexpr int farthest = 96;

float nearness(int separation) {
  return 4 / static_cast<float>(1 + separation);
}

/// By separation, up to the farthest.
std::vector<float> log_separations() {
  std::vector<float> logs(farthest + 1);
  for (int step = 1; step <= farthest; ++step)
    logs[step] = std::log(static_cast<float>(step)) - 3.5F;
  return logs;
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
    return compressed((matrix.data()[i * length + j] - spread.mean) / spread.deviation);
  });
}

Tensor rank_scaled(const ContactMap& map) {
  constexpr int64_t lists = 5;
  const std::vector<Contact> ranked = candidates_of(map, {.top = ListSize{lists}}).pairs;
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
  constexpr int64_t longest = 300;
  const std::vector<float> logs = log_separations();
  return {
      symmetric_matrix(length,
                       [](int64_t i, int64_t j) { return nearness(static_cast<int>(j - i)); }),
      symmetric_matrix(
          length, [&](int64_t i, int64_t j) { return logs[std::min<int64_t>(j - i, farthest)]; }),
      Tensor::filled({length, length},
                     std::log(static_cast<float>(std::min(length, longest)) / 150))};
}

Tensor separation_input(const Residues& residues, const ChainLayout& chains) {
  const std::vector<float> logs = log_separations();
  Tensor input =
      Tensor::zeros({1, std::ssize(residues), std::ssize(residues), separation_channels});
  float* next = input.data();
  for (const int64_t i : residues) {
    for (const int64_t j : residues) {
      const int separation = chains.separation(i, j);
      *next++ = separation == 0 ? 0 : nearness(separation);
      *next++ = logs[std::min(separation, farthest)];
      *next++ = separation == ChainLayout::between_chains ? 2 : 0;
    }
  }
  return input;
}

Tensor stack_channels(const std::vector<Tensor>& matrices) {
  const int64_t length = matrices[0].dim(0);
  const int64_t channels = std::ssize(matrices);
  Tensor stacked = Tensor::zeros({1, length, length, channels});
  float* pixels = stacked.data();
  for (int64_t c = 0; c < channels; ++c) {
    const float* values = matrices[c].data();
    for (int64_t pair = 0; pair < length * length; ++pair)
      pixels[pair * channels + c] = values[pair];
  }
  return stacked;
}

}  // namespace contactnet
