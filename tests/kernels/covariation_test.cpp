#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <utility>
#include <vector>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/features/residue_axes.hpp>
#include <contactnet/kernels/alignment_maths.hpp>

#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

constexpr int64_t amino_acids = 20;
using Matrix = std::vector<std::vector<double>>;

Tensor naive_residue_weights(const Alignment& alignment) {
  Tensor weights = Tensor::zeros({alignment.depth()});
  for (int64_t r = 0; r < alignment.depth(); ++r) {
    int neighbours = 1;
    for (int64_t s = 0; s < alignment.depth(); ++s) {
      int same = 0;
      int occupied = 0;
      for (int64_t i = 0; i < alignment.length(); ++i) {
        if (alignment.row(r)[i] == 0 && alignment.row(s)[i] == 0) continue;
        ++occupied;
        same += alignment.row(r)[i] == alignment.row(s)[i] ? 1 : 0;
      }
      neighbours += s != r && 10 * same > 8 * occupied ? 1 : 0;
    }
    weights.values()[r] = 1 / static_cast<float>(neighbours);
  }
  return weights;
}

/// By Gauss-Jordan elimination, which a positive definite matrix allows without pivoting.
void invert(Matrix& matrix) {
  for (size_t k = 0; k < matrix.size(); ++k) {
    const double pivot = std::exchange(matrix[k][k], 1);
    for (double& entry : matrix[k]) entry /= pivot;
    for (size_t r = 0; r < matrix.size(); ++r) {
      const double factor = r == k ? 0 : std::exchange(matrix[r][k], 0);
      for (size_t c = 0; factor != 0 && c < matrix.size(); ++c)
        matrix[r][c] -= factor * matrix[k][c];
    }
  }
}

Covariation naive_covariation(const Alignment& alignment, std::span<const float> weights) {
  const int64_t length = alignment.length();
  const int64_t order = amino_acids * length;
  constexpr int64_t count = residue_axis_count;
  const Covariation result{Tensor::zeros({length, length}),
                           Tensor::zeros({1, length, length, count * count}),
                           Tensor::zeros({length, length})};
  std::vector<double> counts(order);
  for (int64_t r = 0; r < alignment.depth(); ++r) {
    const auto row = alignment.row(r);
    for (int64_t i = 0; i < length; ++i) {
      if (row[i] == 0) continue;
      counts[i * amino_acids + row[i] - 1] += weights[r];
      for (int64_t j = 0; j < length; ++j)
        result.overlap.values()[i * length + j] += row[j] == 0 ? 0 : weights[r];
    }
  }
  Matrix matrix(order, std::vector<double>(order));
  for (int64_t r = 0; r < alignment.depth(); ++r) {
    std::vector<double> entries(order);
    for (int64_t u = 0; u < order; ++u) {
      const int state = alignment.row(r)[u / amino_acids];
      const double present = result.overlap.values()[u / amino_acids * (length + 1)];
      if (state == 0 || counts[u] <= rarest_residue * present) continue;
      entries[u] = covariation_scale(present) *
                   ((state == u % amino_acids + 1 ? 1 : 0) - counts[u] / present);
    }
    for (int64_t u = 0; u < order; ++u) {
      for (int64_t v = 0; v < order; ++v) matrix[u][v] += weights[r] * entries[u] * entries[v];
    }
  }
  for (int64_t u = 0; u < order; ++u) matrix[u][u] += 1;
  invert(matrix);
  const Tensor axes = residue_axes();
  for (int64_t u = 0; u < order; ++u) {
    for (int64_t v = 0; v < order; ++v) {
      if (u / amino_acids == v / amino_acids) continue;
      const int64_t pair = u / amino_acids * length + v / amino_acids;
      const auto entry = static_cast<float>(-matrix[u][v]);
      result.norms.values()[pair] += entry * entry;
      for (int64_t c = 0; c < count * count; ++c) {
        result.components.values()[pair * count * count + c] +=
            axes.values()[u % amino_acids * count + c / count] * entry *
            axes.values()[v % amino_acids * count + c % count];
      }
    }
  }
  for (float& norm : result.norms.values()) norm = std::sqrt(norm);
  return result;
}

TEST_CASE("residue weights leave out the gaps that rows share", "[alignment][device]") {
  const Context context = each_device();
  const int length = GENERATE(1, 5, 33, 301);
  const int depth = GENERATE(1, 17, 65, 211);
  CAPTURE(length, depth);
  Random random{length, depth};
  const Alignment alignment = random_family(length, depth, random);
  AlignmentFeatures features(context, alignment);
  CHECK(worst_error(context, Tensor::from({depth}, features.residue_weights()),
                    naive_residue_weights(alignment)) < 1e-7);
}

TEST_CASE("covariation is the reduced inverse of the covariance", "[alignment][device]") {
  const Context context = each_device();
  const auto [length, depth] =
      GENERATE(table<int, int>({{1, 1}, {2, 2}, {5, 1}, {11, 5}, {13, 17}, {7, 499}}));
  CAPTURE(length, depth);
  Random random{length, depth};
  const Alignment alignment = random_family(length, depth, random);
  AlignmentFeatures features(context, alignment);
  const Covariation expected = naive_covariation(alignment, features.residue_weights());
  const Covariation found = features.covariation();
  CHECK(worst_error(context, found.norms, expected.norms) < 1e-4);
  CHECK(worst_error(context, found.components, expected.components) < 1e-4);
  CHECK(worst_error(context, found.overlap, expected.overlap) < 1e-5);
}

TEST_CASE("a domain's couplings do not change beside one that other rows cover",
          "[alignment][device]") {
  const Context context = each_device();
  Random random{3};
  const Alignment small = random_family(9, 150, random);
  const Alignment large = random_family(60, 40, random);
  Alignment joined{small.query + large.query};
  for (const Alignment* part : {&small, &large}) {
    for (int64_t r = 0; r < part->depth(); ++r) {
      joined.states.resize(joined.states.size() + joined.length());
      std::ranges::copy(part->row(r), joined.states.end() - (part == &small ? 69 : 60));
    }
  }
  const Tensor alone = AlignmentFeatures(context, small).covariation().norms;
  const Tensor beside = AlignmentFeatures(context, joined).covariation().norms;
  for (int64_t pair = 0; pair < alone.size(); ++pair)
    CHECK(std::abs(alone.values()[pair] - beside.values()[pair / 9 * 69 + pair % 9]) < 1e-5);
}

}  // namespace
}  // namespace contactnet::test
