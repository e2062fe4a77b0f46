#include "tests/support/alignments.hpp"

#include <algorithm>
#include <cmath>

namespace contactnet::test {

Alignment random_family(int64_t length, int64_t depth, Random& random) {
  Alignment alignment;
  std::vector<int64_t> diversity(length);
  for (int64_t& kinds : diversity) {
    kinds = std::min<int64_t>(random.integer(2, 30), state_count - 1);
    alignment.states.push_back(random.integer(1, kinds));
    alignment.query += state_letters[alignment.states.back()];
  }
  for (int64_t index = 1; index < depth; ++index) {
    const auto parent = alignment.row(random.integer(0, index - 1));
    std::vector<uint8_t> row(parent.begin(), parent.end());
    const float rate = random.uniform(0, 0.6F);
    for (int64_t i = 0; i < length; ++i) {
      if (random.chance(rate)) row[i] = random.integer(1, diversity[i]);
    }
    if (random.chance(0.2F)) std::fill_n(row.begin(), random.integer(0, length / 3), 0);
    alignment.states.insert(alignment.states.end(), row.begin(), row.end());
  }
  return alignment;
}

double off_diagonal_error(const Tensor& actual, const Tensor& expected) {
  if (actual.shape() != expected.shape()) return INFINITY;
  double error = 0;
  double size = 0;
  for (int64_t k = 0; k < expected.size(); ++k) {
    if (k / expected.dim(3) % (expected.dim(1) + 1) == 0) continue;
    error += std::pow(actual.data()[k] - expected.data()[k], 2);
    size += std::pow(expected.data()[k], 2);
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

double precision_tolerance(Device device) {
  return device == Device::cpu ? 1e-4 : 2e-3;
}

}  // namespace contactnet::test
