#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

using Catch::Approx;
using test::random_tensor;
using test::worst_error;

constexpr auto activations = {Activation::identity, Activation::relu, Activation::elu,
                              Activation::sigmoid, Activation::gelu};

template <typename Value>
Tensor tabulate(const Shape& shape, Value value) {
  Tensor tensor = Tensor::zeros(shape);
  for (int64_t at = 0; at < tensor.size(); ++at) tensor.data()[at] = static_cast<float>(value(at));
  return tensor;
}

Tensor listed(const Context& context, const Shape& shape, const std::vector<float>& values) {
  return context.memory().to_device(Tensor::from(shape, values));
}

}  // namespace

TEST_CASE("an epilogue is activation(x + bias + shortcut) * scale + shift", "[device]") {
  const Context context = test::each_device();
  const auto up = [&](const Tensor& tensor) { return context.memory().to_device(tensor); };
  Random random{2};
  for (const int64_t channels : {1, 5, 16, 67}) {
    const Tensor x = random_tensor({2, 5, 7, channels}, random, 20);
    const Tensor shortcut = random_tensor(x.shape(), random);
    const Tensor terms = random_tensor({3 * channels}, random);
    const auto term = [&](int64_t index) { return terms.slice(index * channels, channels); };
    for (const Activation activation : activations) {
      const Tensor activated = tabulate(x.shape(), [&](int64_t at) {
        return activate(activation,
                        x.data()[at] + term(0).data()[at % channels] + shortcut.data()[at]);
      });
      const Tensor expected = tabulate(x.shape(), [&](int64_t at) {
        return activated.data()[at] * term(1).data()[at % channels] + term(2).data()[at % channels];
      });
      const Epilogue epilogue{up(term(0)), up(shortcut), activation, up(term(1)), up(term(2))};
      CHECK(worst_error(context, context.network().apply(up(x), epilogue), expected) < 1e-6);

      const Tensor slopes = tabulate(x.shape(), [&](int64_t at) {
        return activation_slope(activation, activated.data()[at]) * shortcut.data()[at];
      });
      CHECK(worst_error(
                context,
                context.network().activation_gradient(activation, up(activated), up(shortcut)),
                slopes) < 1e-6);
    }
  }
}

TEST_CASE("GELU and its slope follow the error function, far out as well", "[device]") {
  const Context context = test::each_device();
  const auto x_at = [](int64_t at) { return static_cast<double>(at - 100) / 16; };
  const auto gelu = [](double x) { return x * (1 + std::erf(x / std::sqrt(2.0))) / 2; };
  const Shape shape = {1, 1, 67, 3};
  const Tensor x = context.memory().to_device(tabulate(shape, x_at));
  const Tensor ones = context.memory().to_device(Tensor::filled(shape, 1));
  const Tensor values = tabulate(shape, [&](int64_t at) { return gelu(x_at(at)); });
  const Tensor slopes = tabulate(
      shape, [&](int64_t at) { return (gelu(x_at(at) + 1e-5) - gelu(x_at(at) - 1e-5)) / 2e-5; });
  const Operations kernels = context.network();
  CHECK(worst_error(context, kernels.apply(x, {.activation = Activation::gelu}), values) < 2e-7);
  CHECK(worst_error(context, kernels.activation_gradient(Activation::gelu, x, ones), slopes) <
        1e-6);
  const Tensor far = kernels.apply(listed(context, {1, 1, 1, 2}, {-1e30F, 1e30F}),
                                   {.activation = Activation::gelu});
  CHECK(context.memory().to_host(far).values()[0] == 0);
  CHECK(context.memory().to_host(far).values()[1] == 1e30F);
}

TEST_CASE("no activation hides a NaN", "[device]") {
  const Context context = test::each_device();
  const Tensor x = listed(context, {1, 1, 1, 1}, {std::numeric_limits<float>::quiet_NaN()});
  for (const Activation activation : activations) {
    const Tensor y =
        context.memory().to_host(context.network().apply(x, {.activation = activation}));
    CHECK(std::isnan(y.values()[0]));
  }
}

TEST_CASE("moments are exact for each group, even far from zero", "[device]") {
  const Context context = test::each_device();
  Random random{3};
  constexpr int64_t channels = 19;
  const Tensor x = tabulate({3, 11, 13, channels}, [&](int64_t) { return 1000 + random.normal(); });
  for (const int64_t groups : {1, 3}) {
    const int64_t pixels = x.size() / channels / groups;
    const auto average = [&](int64_t index, auto term) {
      double sum = 0;
      for (int64_t pixel = 0; pixel < pixels; ++pixel) {
        sum += term(x.data()[(index / channels * pixels + pixel) * channels + index % channels]);
      }
      return sum / static_cast<double>(pixels);
    };
    const auto mean = [&](int64_t index) {
      return average(index, [](double value) { return value; });
    };
    const auto variance = [&](int64_t index) {
      return average(index,
                     [centre = mean(index)](double value) { return std::pow(value - centre, 2); });
    };
    const Moments moments = test::moments_of(context, context.memory().to_device(x), groups);
    CHECK(worst_error(context, moments.mean, tabulate({groups, channels}, mean)) < 1e-6);
    CHECK(worst_error(context, moments.variance, tabulate({groups, channels}, variance)) < 1e-4);
  }
}

TEST_CASE("pair kernels put each value in its place", "[device]") {
  const Context context = test::each_device();
  const Operations kernels = context.network();
  const Tensor pairs = context.memory().empty({1, 2, 2, 1});
  context.kernels().layout().outer_sum(listed(context, {1, 1, 2, 2}, {1, 10, 2, 40}), pairs);
  CHECK(worst_error(context, pairs, listed(context, {1, 2, 2, 1}, {11, 41, 12, 42})) == 0);
  CHECK(worst_error(context, kernels.symmetrise(pairs),
                    listed(context, {1, 2, 2, 1}, {11, 26.5, 26.5, 42})) == 0);
  const Tensor repeated = context.memory().empty({4, 1, 1, 1});
  context.kernels().layout().copy_channels(listed(context, {2, 1, 1, 1}, {3, 4}), 0, repeated, 0,
                                           1);
  CHECK(worst_error(context, repeated, listed(context, {4, 1, 1, 1}, {3, 3, 4, 4})) == 0);
  const Tensor product =
      kernels.multiply(listed(context, {1, 1, 2}, {1, 2}),
                       listed(context, {1, 2, 3}, {1, 2, 3, 4, 5, 6}), Transpose::none);
  CHECK(worst_error(context, product, listed(context, {1, 1, 3}, {9, 12, 15})) == 0);
}

TEST_CASE("a product is right for any strides, and touches nothing between them", "[device]") {
  const Context context = test::each_device();
  Random random{5};
  const std::vector<int64_t> sizes = {1, 2, 5, 16, 17, 47, 65, 131, 241};
  for (int trial = 0; trial < 30; ++trial) {
    const auto matrices = [&](int64_t rows, int64_t columns, bool transposed) {
      if (transposed) std::swap(rows, columns);
      const int64_t stride = columns + random.integer(0, 2);
      const int64_t offset = random.integer(0, 3);
      const Matrices stored{random_tensor({offset + 2 * (rows * stride + 1)}, random),
                            2,
                            rows,
                            columns,
                            offset,
                            rows * stride + 1,
                            stride};
      return transposed ? stored.transposed() : stored;
    };
    const auto element = [](const Matrices& m, int64_t index, int64_t row,
                            int64_t column) -> float& {
      return m.tensor.data()[m.offset + index * m.batch_stride + row * m.row_stride +
                             column * m.column_stride];
    };
    const int64_t depth = random.pick(sizes);
    Matrices left = matrices(random.pick(sizes), depth, random.chance(0.5F));
    Matrices right = matrices(depth, random.pick(sizes), random.chance(0.5F));
    if (trial % 3 == 0) right.batch_stride = 0;
    const Matrices expected = matrices(left.rows, right.columns, false);
    Matrices result = expected;
    result.tensor = context.memory().clone(expected.tensor);
    const ProductFactors factors{0.5F, static_cast<float>(trial % 2 * 3)};
    for (int64_t at = 0; at < 2 * left.rows * right.columns; ++at) {
      const int64_t index = at % 2;
      const int64_t row = at / 2 / right.columns;
      const int64_t column = at / 2 % right.columns;
      double sum = 0;
      for (int64_t k = 0; k < depth; ++k)
        sum += element(left, index, row, k) * element(right, index, k, column);
      float& value = element(expected, index, row, column);
      value = static_cast<float>(factors.product * sum + factors.kept * value);
    }
    for (Matrices* operand : {&left, &right})
      operand->tensor = context.memory().to_device(operand->tensor);
    context.kernels().product().multiply(left, right, result, factors);
    CAPTURE(trial, left.rows, depth, right.columns);
    CHECK(worst_error(context, result.tensor, expected.tensor) < 1e-5);
  }
}

TEST_CASE("a transpose moves every element", "[device]") {
  const Context context = test::each_device();
  Random random{3};
  for (const auto& [rows, columns] : {std::pair{1, 1}, {5, 257}, {513, 16}, {255, 259}}) {
    const Tensor input = test::random_tensor({2, rows, columns}, random);
    const Tensor expected = Tensor::zeros({2, columns, rows});
    for (int64_t at = 0; at < input.size(); ++at) {
      const int64_t line = at / columns;
      expected.data()[(line / rows * columns + at % columns) * rows + line % rows] =
          input.data()[at];
    }
    const Tensor actual = context.network().transpose(context.memory().to_device(input));
    CHECK(worst_error(context, actual, expected) == 0);
  }
}

TEST_CASE("softmax is right at any width and offset, and hides no NaN", "[device]") {
  const Context context = test::each_device();
  Random random{4};
  for (const int64_t width : {1, 2, 15, 17, 131}) {
    const Tensor logits = test::random_tensor({3, width}, random, 10);
    const Tensor expected = Tensor::zeros(logits.shape());
    for (int64_t row = 0; row < 3; ++row) {
      const std::span<float> own = logits.slice(row, 1).values();
      for (float& logit : own) logit += 300 * static_cast<float>(row - 1);
      double sum = 0;
      for (const double logit : own) sum += std::exp(logit);
      for (int64_t k = 0; k < width; ++k)
        expected.data()[row * width + k] = static_cast<float>(std::exp(double{own[k]}) / sum);
    }
    const auto softmax = [&] {
      const Tensor shares = context.memory().clone(logits);
      context.kernels().normalisation().softmax(shares, 1, shares);
      return context.memory().to_host(shares);
    };
    CHECK(worst_error(context, softmax(), expected) < 1e-5);
    logits.data()[width - 1] = std::numeric_limits<float>::quiet_NaN();
    CHECK(std::isnan(softmax().values()[0]));
  }
}

TEST_CASE("losses are weighted, skip masked pixels, and survive extreme logits", "[device]") {
  const Context context = test::each_device();
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Tensor weights = listed(context, {3}, {2, 0, 1});
  const auto check = [&](Loss loss, const Tensor& logits, const Tensor& targets, double value,
                         const std::vector<float>& gradient) {
    const Tensor total = listed(context, {1}, {1});
    const Tensor actual = context.network().add_loss(loss, logits, targets, weights, total);
    CHECK(context.memory().to_host(total).values()[0] == Approx(1 + value));
    CHECK(worst_error(context, actual, Tensor::from(logits.shape(), gradient)) < 1e-6);
  };
  check(Loss::binary_cross_entropy, listed(context, {1, 1, 3, 1}, {0, nan, 200}),
        listed(context, {1, 1, 3, 1}, {1, 1, 0}), 2 * std::log(2) + 200, {-1, 0, 1});
  check(Loss::cross_entropy, listed(context, {1, 1, 3, 2}, {0, std::log(3.0F), nan, 0, 500, 300}),
        listed(context, {1, 1, 3, 2}, {1, 0, 1, 0, 0, 1}), 2 * std::log(4) + 200,
        {-1.5, 1.5, 0, 0, 1, -1});
}

TEST_CASE("16-bit conversions keep representable values", "[device]") {
  const Context context = test::each_device();
  const Tensor values = tabulate({37}, [](int64_t at) { return (at - 18) / 8.0; });
  for (const DType type : {DType::float16, DType::bfloat16}) {
    const Tensor half = context.network().convert(context.memory().to_device(values), type);
    CHECK(half.bytes() == 74);
    CHECK(worst_error(context, context.network().convert(half, DType::float32), values) == 0);
  }
}

}  // namespace contactnet
