#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>

#include <contactnet/data/features/minimise.hpp>
#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cpu/alignment/partial_fractions.hpp>

#include "tests/kernels/naive_alignment.hpp"
#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

using Catch::Matchers::WithinRel;

/// A family with arbitrary weights.
struct Sample {
  Sample(int64_t length, int64_t depth) : random{length, depth} {
    alignment = random_family(length, depth, random);
    weights = Tensor::zeros({depth});
    for (float& weight : weights.values()) weight = random.uniform(0.05F, 1);
  }

  WeightedRows on(const Context& context) const {
    const Tensor states = Tensor::zeros({alignment.depth(), alignment.length()}, DType::uint8);
    std::ranges::copy(alignment.states, states.data<uint8_t>());
    return {context.memory().to_device(states), context.memory().to_device(weights)};
  }
  NaiveFeatures naive() const { return {alignment, weights.values()}; }

  Random random;
  Alignment alignment;
  Tensor weights;
};

/// So that an entry which a kernel leaves unwritten shows.
Tensor poisoned(const Context& context, const Shape& shape) {
  return context.memory().to_device(Tensor::filled(shape, NAN));
}

TEST_CASE("sequence weights count every neighbour", "[alignment][device]") {
  const Context context = each_device();
  const int length = GENERATE(1, 5, 32, 33, 301);
  const int depth = GENERATE(1, 17, 64, 65, 211);
  CAPTURE(length, depth);
  const Sample sample(length, depth);
  const MatchThresholds thresholds{length, length * 7 / 10 + 1, length / 3 + 1};
  const Tensor weights = poisoned(context, {3, depth});
  context.alignment().sequence_weights(sample.on(context).states, thresholds, weights, {});
  CHECK(worst_error(context, weights, naive_weights(sample.alignment, thresholds)) < 1e-7);
}

TEST_CASE("the precision matrix is the function of the covariance", "[alignment][device]") {
  const Context context = each_device();
  const auto [length, depth] =
      GENERATE(table<int, int>({{1, 1}, {1, 9}, {2, 2}, {5, 1}, {5, 13}, {7, 499}}));
  CAPTURE(length, depth);
  const Sample sample(length, depth);
  const Tensor expected = sample.naive().precision();
  const Tensor precision = poisoned(context, expected.shape());
  context.alignment().precision_matrix(sample.on(context), precision, {});
  const double tolerance = precision_tolerance(context.device());
  CHECK(worst_error(context, precision, expected) < tolerance);
  CHECK(off_diagonal_error(context.memory().to_host(precision), expected) < tolerance);
}

TEST_CASE("partial fractions follow the spectrum over every eigenvalue", "[alignment]") {
  const auto fractions = cpu::alignment::fit_precision_spectrum();
  double worst = 0;
  for (int step = -2100; step < 782; ++step) {
    const double size = std::exp(step / 100.0);
    for (const double x : {size, -std::min(size, 1.1)}) {
      double sum = fractions.constant;
      for (const auto& term : fractions.terms) {
        sum += (term.weight / std::complex(x, -term.height)).real();
      }
      worst = std::max(worst, std::abs(sum - precision_spectrum(x)));
    }
  }
  CHECK(worst < 1e-5);
}

TEST_CASE("mean-field norms are those of the inverse without gaps", "[alignment][device]") {
  const Context context = each_device();
  const auto [length, depth] =
      GENERATE(table<int, int>({{1, 3}, {2, 1}, {5, 3}, {5, 7}, {5, 211}}));
  CAPTURE(length, depth);
  const Sample sample(length, depth);
  const Tensor norms = poisoned(context, {length, length});
  context.alignment().mean_field_norms(sample.on(context), norms, {});
  CHECK(worst_error(context, norms, sample.naive().mean_field_norms()) < 1e-4);
}

TEST_CASE("information and potential sum over every pair of states", "[alignment][device]") {
  const Context context = each_device();
  const int length = GENERATE(1, 2, 37);
  const int depth = GENERATE(1, 5, 307);
  CAPTURE(length, depth);
  Sample sample(length, depth);
  const Tensor energies = random_tensor({alphabet, alphabet}, sample.random);
  for (int k = 0; k < block_channels; ++k) {
    energies.data()[k] = energies.data()[k % alphabet * alphabet + k / alphabet];
  }
  const Tensor information = poisoned(context, {length, length});
  const Tensor potential = poisoned(context, {length, length});
  context.alignment().pair_statistics(sample.on(context), energies, information, potential, {});
  const NaiveFeatures naive = sample.naive();
  CHECK(worst_error(context, information, naive.information()) < 1e-5);
  CHECK(worst_error(context, potential, naive.potential(energies)) < 1e-5);
}

TEST_CASE("the Potts model has the minimum of its definition", "[alignment][device]") {
  const Context context = each_device();
  const auto [length, depth] = GENERATE(table<int, int>({{1, 4}, {2, 1}, {5, 3}, {7, 61}}));
  CAPTURE(length, depth);
  const Sample sample(length, depth);
  const auto objective = context.alignment().potts_objective(sample.on(context));
  const Tensor point = minimise(context, *objective, {1e-5, 1000});
  const auto expected = sample.naive().potts();
  const Tensor gradient = poisoned(context, {objective->size()});
  CHECK_THAT(objective->evaluate(point, gradient), WithinRel(expected.value, 1e-3));
  const Tensor norms = poisoned(context, {length, length});
  objective->coupling_norms(point, norms);
  CHECK(worst_error(context, norms, expected.norms) < 3e-3);
}

TEST_CASE("the Potts gradient is the slope of its value", "[alignment][device]") {
  const Context context = each_device();
  const auto [length, depth] =
      GENERATE(table<int, int>({{41, 2}, {23, 100}, {11, 3073}, {230, 150}}));
  CAPTURE(length, depth);
  AlignmentKernels& kernels = context.alignment();
  const auto objective = kernels.potts_objective(Sample(length, depth).on(context));
  const auto vector = [&] { return context.memory().zeros({objective->size()}); };
  const Tensor direction = vector();
  objective->evaluate(vector(), direction);
  const Tensor point = minimise(context, *objective, {.max_evaluations = 2});

  const Tensor gradient = vector();
  const auto value_at = [&](float step) {
    const Tensor moved = vector();
    kernels.combine(std::array{1.0F, step}, std::array{point, direction}, moved);
    return objective->evaluate(moved, gradient);
  };
  constexpr float step = 0.02F;
  const double slope = (value_at(0.5F + step) - value_at(0.5F - step)) / (2 * step);
  value_at(0.5F);
  CHECK_THAT(kernels.dot_products(gradient, std::array{direction})[0], WithinRel(slope, 5e-3));
}

TEST_CASE("long gaps do not slow the fit of a Potts model", "[alignment]") {
  const Context context = cpu_context();
  constexpr int64_t length = 48;
  constexpr int64_t depth = 1200;
  Random random{9};
  const Tensor states = Tensor::zeros({depth, length}, DType::uint8);
  std::ranges::copy(random_family(length, depth, random).states, states.data<uint8_t>());
  for (int64_t row = 1; row < depth; ++row)
    std::fill_n(states.data<uint8_t>() + row * length, random.integer(0, length * 3 / 4), 0);
  const auto objective = context.alignment().potts_objective({states, Tensor::filled({depth}, 1)});
  const auto norms_after = [&](int evaluations) {
    Tensor norms = Tensor::zeros({length, length});
    objective->coupling_norms(minimise(context, *objective, {1e-4, evaluations}), norms);
    return norms;
  };
  CHECK(worst_error(context, norms_after(14), norms_after(80)) < 0.02);
}

TEST_CASE("long vectors are combined and multiplied", "[alignment][device]") {
  const Context context = each_device();
  const int64_t size = GENERATE(1, 4097, 131073);
  Random random{size};
  const Tensor x = random_tensor({size}, random);
  const Tensor y = random_tensor({size}, random);
  const Tensor expected = Tensor::zeros({size});
  std::array<double, 2> products{};
  for (int64_t k = 0; k < size; ++k) {
    expected.data()[k] = 2 * x.data()[k] - 3 * y.data()[k];
    products[0] += double{expected.data()[k]} * expected.data()[k];
    products[1] += double{expected.data()[k]} * y.data()[k];
  }
  const std::array vectors{context.memory().clone(x), context.memory().clone(y)};
  context.alignment().combine(std::array{2.0F, -3.0F}, vectors, vectors[0]);
  CHECK(worst_error(context, vectors[0], expected) < 1e-6);
  const std::vector<double> found = context.alignment().dot_products(vectors[0], vectors);
  CHECK_THAT(found.at(0), WithinRel(products[0], 1e-5));
  CHECK_THAT(found.at(1), WithinRel(products[1], 1e-5));
}

}  // namespace
}  // namespace contactnet::test
