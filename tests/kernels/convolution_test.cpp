#include <hwy/highway.h>

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <vector>

#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

using test::random_tensor;
using test::worst_error;

constexpr double tolerance = 1e-4;

struct Case {
  ConvolutionShape shape;
  int64_t images;
  int64_t height;
  int64_t width;
};

struct Reference {
  std::vector<double> output;
  std::vector<double> input_gradient;
  std::vector<double> weight_gradient;
};

Reference naive_convolution(const Case& size, const Tensor& input, const Tensor& weights,
                            const Tensor& output_gradient) {
  const ConvolutionShape& shape = size.shape;
  Reference result{std::vector<double>(output_gradient.size()), std::vector<double>(input.size()),
                   std::vector<double>(weights.size())};
  for (int64_t pixel = 0; pixel < size.images * size.height * size.width; ++pixel) {
    for (int tap = 0; tap < shape.height * shape.width; ++tap) {
      const int64_t dy = (tap / shape.width - shape.height / 2) * shape.dilation;
      const int64_t dx = (tap % shape.width - shape.width / 2) * shape.dilation;
      const int64_t y = pixel / size.width % size.height + dy;
      const int64_t x = pixel % size.width + dx;
      if (y < 0 || y >= size.height || x < 0 || x >= size.width) continue;
      for (int64_t in = 0; in < shape.inputs; ++in) {
        const int64_t source = (pixel + dy * size.width + dx) * shape.inputs + in;
        const double value = input.data()[source];
        for (int64_t out = 0; out < shape.outputs; ++out) {
          const int64_t weight = (tap * shape.inputs + in) * shape.outputs + out;
          const double gradient = output_gradient.data()[pixel * shape.outputs + out];
          result.output[pixel * shape.outputs + out] += value * weights.data()[weight];
          result.input_gradient[source] += gradient * weights.data()[weight];
          result.weight_gradient[weight] += gradient * value;
        }
      }
    }
  }
  return result;
}

Tensor rounded(const Shape& shape, const std::vector<double>& values) {
  return Tensor::from(shape, std::vector<float>(values.begin(), values.end()));
}

void check_case(const Context& context, const Case& size, Random& random) {
  const ConvolutionShape& shape = size.shape;
  CAPTURE(shape.height, shape.width, shape.dilation, shape.inputs, shape.outputs, size.images,
          size.height, size.width);
  const Tensor input = random_tensor({size.images, size.height, size.width, shape.inputs}, random);
  const Tensor gradient =
      random_tensor({size.images, size.height, size.width, shape.outputs}, random);
  const Tensor weights = random_tensor(shape.weights(), random, 0.1F);
  const Reference expected = naive_convolution(size, input, weights, gradient);

  ConvolutionKernels& kernels = context.kernels().convolution();
  Memory& memory = context.memory();
  const auto convolve = [&](const Tensor& images, FilterUse use) {
    const auto filter =
        kernels.prepare_filter(shape, memory.to_device(weights), use, DType::float32);
    return context.network().convolve(memory.to_device(images), filter, {});
  };
  CHECK(worst_error(context, convolve(input, FilterUse::forward),
                    rounded(gradient.shape(), expected.output)) < tolerance);
  CHECK(worst_error(context, convolve(gradient, FilterUse::input_gradient),
                    rounded(input.shape(), expected.input_gradient)) < tolerance);

  const Tensor total = memory.zeros(shape.weights());
  for (int half = 0; half < 2; ++half) {
    kernels.add_filter_gradient(shape, memory.to_device(input), memory.to_device(gradient), total);
  }
  context.network().blend(0, total, 0.5F, total);
  CHECK(worst_error(context, total, rounded(shape.weights(), expected.weight_gradient)) <
        tolerance);
}

Case random_case(Random& random) {
  const std::vector<int64_t> channels = {1, 2, 5, 15, 16, 17, 33, 48};
  const std::vector<int64_t> extents = {1, 2, 3, 4, 5, 6, 7, 11, 13, 25};
  const int width = random.pick<int>({1, 3, 3, 5, 5, 7});
  const int height = random.chance(0.75F) ? width : 1;
  return {
      {height, width, random.pick<int>({1, 1, 2, 3}), random.pick(channels), random.pick(channels)},
      random.integer(1, 3),
      random.pick(extents),
      random.pick(extents)};
}

}  // namespace

TEST_CASE("convolution and both gradients match the naive sums at awkward sizes", "[device]") {
  const Context context = test::each_device();
  Random random{1};
  for (const Case& size : std::vector<Case>{{{5, 5, 1, 64, 64}, 1, 21, 23},
                                            {{3, 3, 1, 64, 1}, 2, 31, 37},
                                            {{3, 3, 8, 16, 80}, 1, 50, 19},
                                            {{5, 5, 2, 16, 16}, 2, 15, 170},
                                            {{1, 1, 1, 441, 64}, 1, 3, 97},
                                            {{1, 5, 2, 26, 32}, 2, 1, 101}}) {
    check_case(context, size, random);
  }
  for (int trial = 0; trial < 60; ++trial) check_case(context, random_case(random), random);
}

TEST_CASE("every vector width and thread count gives the same convolutions") {
  int threads = 1;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Context context = test::cpu_context(threads++ % 5 + 1);
    Random random{target};
    for (int trial = 0; trial < 10; ++trial) check_case(context, random_case(random), random);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace contactnet
