// What only a GPU has: 16-bit types, alignment rules, cached plans, and memory of its own.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <future>
#include <vector>

#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

Tensor upload(const Context& context, const Tensor& tensor, DType type = DType::float32) {
  return context.network().convert(context.memory().to_device(tensor), type);
}

Tensor download(const Context& context, const Tensor& tensor) {
  return context.memory().to_host(context.network().convert(tensor, DType::float32));
}

bool all_nan(const Tensor& host) {
  return std::ranges::all_of(host.values(), [](float value) { return std::isnan(value); });
}

Tensor convolve(const Context& context, const Tensor& input, const Tensor& weights,
                const Epilogue& epilogue = {}) {
  const ConvolutionShape shape{static_cast<int>(weights.dim(0)), static_cast<int>(weights.dim(1)),
                               1, weights.dim(2), weights.dim(3)};
  const auto filter = context.kernels().convolution().prepare_filter(
      shape, context.memory().to_device(weights), FilterUse::forward, input.type());
  return download(context, context.network().convolve(input, filter, epilogue));
}

/// A copy that starts one element past a block's start.
Tensor misaligned(const Context& context, const Tensor& tensor) {
  Tensor view = context.memory()
                    .empty({tensor.size() + 1}, tensor.type())
                    .slice(1, tensor.size())
                    .reshaped(tensor.shape());
  context.memory().copy(tensor, view);
  return view;
}

}  // namespace

TEST_CASE("no activation hides an overflow of float16", "[device]") {
  const Context gpu = gpu_context();
  const auto activation = GENERATE(Activation::relu, Activation::elu, Activation::sigmoid);
  const int64_t channels = GENERATE(3, 8);
  const Shape shape{1, 2, 2, channels};
  const Tensor large = upload(gpu, Tensor::filled(shape, -60000), DType::float16);
  const Epilogue epilogue{.activation = activation};
  REQUIRE(download(gpu, large).values()[0] == -60000);

  const Tensor converted = upload(gpu, Tensor::filled(shape, -1e6F), DType::float16);
  CHECK(all_nan(download(gpu, gpu.network().apply(converted, epilogue))));
  const Tensor sum = gpu.network().apply(large, {.shortcut = large});
  CHECK(all_nan(download(gpu, gpu.network().apply(sum, epilogue))));
  CHECK(all_nan(convolve(gpu, large, Tensor::filled({1, 1, channels, channels}, 1), epilogue)));

  const Tensor matrix = large.reshaped({1, 4, channels});
  const Tensor product = gpu.network().multiply(matrix, matrix, Transpose::left);
  CHECK(all_nan(download(gpu, gpu.network().apply(product, epilogue))));
}

TEST_CASE("a NaN passes through a convolution of any type", "[device]") {
  const Context gpu = gpu_context();
  const DType type = GENERATE(DType::float32, DType::float16, DType::bfloat16);
  const Tensor input = upload(gpu, Tensor::filled({1, 48, 48, 64}, NAN), type);
  CHECK(all_nan(
      convolve(gpu, input, Tensor::filled({5, 5, 64, 64}, 1), {.activation = Activation::elu})));
}

TEST_CASE("float32 convolutions and products keep bits that TF32 would drop", "[device]") {
  const Context gpu = gpu_context();
  constexpr float value = 1 + 0x1p-13F;
  const Tensor input = upload(gpu, Tensor::filled({1, 64, 64, 64}, value));
  CHECK(convolve(gpu, input, Tensor::filled({1, 1, 64, 64}, 1)).values()[0] == 64 * value);
  const Tensor product = gpu.network().multiply(
      input.reshaped({1, 4096, 64}), upload(gpu, Tensor::filled({1, 64, 64}, 1)), Transpose::none);
  CHECK(download(gpu, product).values()[0] == 64 * value);
}

TEST_CASE("16-bit convolutions with any epilogue match the CPU's at awkward sizes", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  const DType type = GENERATE(DType::float16, DType::bfloat16);
  Random random{8};
  const std::vector<int64_t> channels = {1, 7, 8, 16, 33, 48, 64, 72, 130};
  const std::vector<int64_t> extents = {1, 2, 5, 13, 31};
  for (int trial = 0; trial < 80; ++trial) {
    const int width = random.pick<int>({1, 3, 3, 5});
    const ConvolutionShape shape{random.chance(0.7F) ? width : 1, width,
                                 random.pick<int>({1, 1, 2, 16, 40}), random.pick(channels),
                                 random.pick(channels)};
    const auto use = random.chance(0.7F) ? FilterUse::forward : FilterUse::input_gradient;
    Shape size{random.integer(1, 2), random.pick(extents), random.pick(extents), shape.inputs};
    Shape result_size = size;
    result_size[3] = shape.outputs;
    if (use == FilterUse::input_gradient) std::swap(size, result_size);
    const auto rounded = [&](const Tensor& tensor) {
      return download(gpu, upload(gpu, tensor, type));
    };
    const auto sometimes = [&](const Shape& of) {
      return random.chance(0.6F) ? rounded(random_tensor(of, random)) : Tensor();
    };
    const Tensor input = rounded(random_tensor(size, random));
    const Tensor weights = rounded(random_tensor(shape.weights(), random, 0.03F));
    const Shape bordered{border_cases(shape.height), border_cases(shape.width), result_size[3]};
    const Tensor bias = sometimes(random.chance(0.5F) ? bordered : Shape{result_size[3]});
    const Tensor shortcut = sometimes(result_size);
    const Tensor scale = sometimes({result_size[3]});
    const auto activation = random.pick<Activation>({Activation::identity, Activation::elu});
    const auto run = [&](const Context& context, DType as) {
      Memory& memory = context.memory();
      const Filter filter =
          context.kernels().convolution().prepare_filter(shape, memory.to_device(weights), use, as);
      const Epilogue epilogue{memory.to_device(bias),
                              shortcut ? upload(context, shortcut, as) : Tensor(), activation,
                              memory.to_device(scale), memory.to_device(scale)};
      return download(context,
                      context.network().convolve(upload(context, input, as), filter, epilogue));
    };
    CAPTURE(trial, size, shape.weights(), shape.dilation);
    CHECK(worst_error(cpu, run(gpu, type), run(cpu, DType::float32)) <
          (type == DType::float16 ? 2e-3 : 2e-2));
  }
}

TEST_CASE("views that start off a vector's boundary give the same results", "[device]") {
  const Context gpu = gpu_context();
  const DType type = GENERATE(DType::float32, DType::float16, DType::bfloat16);
  Random random{1};
  const Tensor input = upload(gpu, random_tensor({2, 5, 5, 16}, random), type);
  const Tensor weights = upload(gpu, random_tensor({3, 3, 16, 16}, random, 0.1F));
  const Tensor bias = upload(gpu, random_tensor({16}, random));
  const Tensor moved = misaligned(gpu, input);

  CHECK(worst_error(gpu,
                    convolve(gpu, moved, misaligned(gpu, weights),
                             {.bias = misaligned(gpu, bias), .shortcut = moved}),
                    convolve(gpu, input, weights, {.bias = bias, .shortcut = input})) < 1e-6);
  CHECK(worst_error(gpu, moments_of(gpu, moved, 2).variance, moments_of(gpu, input, 2).variance) <
        1e-5);
  CHECK(worst_error(gpu, download(gpu, gpu.network().symmetrise(moved)),
                    download(gpu, gpu.network().symmetrise(input))) == 0);
}

TEST_CASE("convolutions stay right when there are more shapes than plans are kept", "[device]") {
  const Context gpu = gpu_context();
  const Tensor weights = Tensor::filled({1, 3, 8, 8}, 1);
  for (int64_t turn = 0; turn < 600; ++turn) {
    const int64_t width = 2 + turn % 590;
    const Tensor input = upload(gpu, Tensor::filled({1, 1, width, 8}, 1));
    REQUIRE(convolve(gpu, input, weights).values().back() == 16);
  }
}

TEST_CASE("uploads keep their values, however many wait for the card", "[device]") {
  const Context gpu = gpu_context();
  const Tensor host = Tensor::zeros({1 << 20});
  std::vector<Tensor> uploads;
  for (int k = 0; k < 12; ++k) {
    std::ranges::fill(host.values(), k);
    uploads.push_back(gpu.memory().to_device(host));
  }
  for (int k = 0; k < 12; ++k)
    CHECK(gpu.network().sum_of_squares(uploads[k]) == k * k * host.size());
}

TEST_CASE("running out of GPU memory gives the figures, and harms nothing", "[device]") {
  const Context gpu = gpu_context();
  const Tensor held = upload(gpu, Tensor::filled({1000}, 2));
  CHECK_THROWS_WITH(
      gpu.memory().empty({gpu.memory().available()}),
      Catch::Matchers::Matches("out of GPU memory: asked for .+B with .+B in use and .+B free"));
  CHECK(gpu.network().sum_of_squares(held) == 4000);
}

TEST_CASE("threads take turns on a GPU, and its tensors may outlive it", "[device]") {
  Tensor survivor;
  const Context gpu = gpu_context();
  survivor = upload(gpu, Tensor::filled({1, 3, 3, 8}, 1));
  auto elsewhere = std::async(std::launch::async, [&] {
    return convolve(gpu, survivor, Tensor::filled({3, 3, 8, 1}, 1)).values()[4];
  });
  CHECK(elsewhere.get() == 72);
}

}  // namespace contactnet::test
