// The operands are small whole numbers, so every sum is exact in every type.

#include <contactnet/kernels/cuda/known_answers.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cuda/alignment/inverse.hpp>
#include <contactnet/kernels/operations.hpp>

namespace contactnet::cuda {
namespace {

constexpr int64_t order = 2 * tile_side;

Tensor whole_numbers(const Shape& shape) {
  Tensor tensor = Tensor::zeros(shape);
  for (int64_t k = 0; k < tensor.size(); ++k) tensor.data()[k] = k * k % 11 % 3 - 1;
  return tensor;
}

/// Of the matrix [order, order] on the device; an expected NaN stands for any value.
void require(Backend& backend, const Tensor& found, const char* work,
             const std::function<float(int64_t, int64_t)>& expected) {
  const Tensor values =
      backend.memory().to_host(Operations(backend).convert(found, DType::float32));
  for (int64_t k = 0; k < order * order; ++k) {
    const float answer = expected(k / order, k % order);
    if (std::isnan(answer) || std::abs(values.data()[k] - answer) < 1e-3) continue;
    throw Error(fmt::format("{} gives {} where the answer is {}", work, values.data()[k], answer));
  }
}

/// Along a sequence, whose taps are `dilation` apart.
void check_convolution(Backend& backend, int dilation, const char* work) {
  const ConvolutionShape shape{1, 3, dilation, order, order};
  const Tensor input = whole_numbers({1, 1, order, order});
  const Tensor weights = whole_numbers(shape.weights());
  const Operations operations(backend);
  const Filter filter = backend.convolution().prepare_filter(
      shape, backend.memory().to_device(weights), FilterUse::forward, DType::float16);
  const Tensor halves = operations.convert(backend.memory().to_device(input), DType::float16);
  require(backend, operations.convolve(halves, filter, {}), work, [&](int64_t at, int64_t output) {
    float sum = 0;
    for (int64_t k = 0; k < shape.width * order; ++k) {
      const int64_t source = at + (k / order - 1) * dilation;
      if (source < 0 || source >= order) continue;
      sum += input.data()[source * order + k % order] * weights.data()[k * order + output];
    }
    return sum;
  });
}

void check_product(Backend& backend) {
  const Tensor matrix = whole_numbers({1, order, order});
  const Operations operations(backend);
  const Tensor halves = operations.convert(backend.memory().to_device(matrix), DType::float16);
  require(backend, operations.multiply(halves, halves, Transpose::none), "cuBLAS's product",
          [&](int64_t i, int64_t j) {
            float sum = 0;
            for (int64_t k = 0; k < order; ++k) {
              sum += matrix.data()[i * order + k] * matrix.data()[k * order + j];
            }
            return sum;
          });
}

/// The matrix of min(i, j), counted from 1, has a tridiagonal inverse.
void check_factorisation(Gpu& gpu, Backend& backend) {
  const Tensor host = Tensor::zeros({order, order});
  for (int64_t k = 0; k < host.size(); ++k) host.data()[k] = std::min(k / order, k % order) + 1;
  const Tensor matrix = gpu.memory().to_device(host);
  invert_lower(gpu, Matrix::of(matrix));
  require(backend, matrix, "cuSOLVER's factorisation", [](int64_t i, int64_t j) -> float {
    if (j > i) return NAN;
    if (j == i) return i + 1 < order ? 2 : 1;
    return j + 1 == i ? -1 : 0;
  });
}

}  // namespace

void check_known_answers(Gpu& gpu, Backend& backend) {
  check_convolution(backend, 1, "our convolution");
  // This reaches too far for ours.
  check_convolution(backend, 33, "cuDNN's convolution");
  check_product(backend);
  check_factorisation(gpu, backend);
}

}  // namespace contactnet::cuda
