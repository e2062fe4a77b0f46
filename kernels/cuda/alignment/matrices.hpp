#pragma once

// Products of nearly float32's accuracy on tensor cores. A value is held as two float16 numbers,
// the second being what rounding took from the first, and a product is then three of theirs.

#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>

#include <contactnet/core/numbers.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>
#include <contactnet/kernels/elementwise.hpp>

namespace contactnet::cuda {

/// Orders are padded to a multiple of this, which suits both cuBLAS and our tiles.
constexpr int tile_side = 32;

/// A view of row-major float32 values on the device.
struct Matrix {
  float* first;
  int64_t rows;
  int64_t columns;
  int64_t step;

  static Matrix of(const Tensor& tensor) {
    return {tensor.data(), tensor.dim(0), tensor.dim(1), tensor.dim(1)};
  }
  Matrix part(int64_t row, int64_t column, int64_t height, int64_t width) const {
    return {first + row * step + column, height, width, step};
  }
  CONTACTNET_HOST_DEVICE float& operator()(int64_t row, int64_t column) const {
    return first[row * step + column];
  }
};

/// How many float16 numbers hold each value: 11 bits or 22.
enum class Halves { one = 1, two = 2 };

/// A view of a matrix held in float16. Its values must be smaller than 1,000.
struct SplitMatrix {
  /// Keeps small values, and what rounding takes from them, above float16's floor.
  static constexpr float scale = 64;

  __half* high;
  /// May be null.
  __half* low;
  int64_t rows;
  int64_t columns;
  int64_t step;
  /// Whether a product is to take its transpose.
  bool turned = false;

  /// Of a tensor from split_storage.
  static SplitMatrix of(const Tensor& tensor) {
    auto* first = tensor.data<__half>();
    return {first, tensor.dim(0) == 2 ? first + tensor.size() / 2 : nullptr, tensor.dim(1),
            tensor.dim(2), tensor.dim(2)};
  }
  SplitMatrix part(int64_t row, int64_t column, int64_t height, int64_t width) const {
    const int64_t offset = row * step + column;
    return {high + offset, low == nullptr ? nullptr : low + offset, height, width, step};
  }
  SplitMatrix transposed() const { return {high, low, rows, columns, step, !turned}; }
  /// To 11 bits, for a product that costs a third as much.
  SplitMatrix rounded() const { return {high, nullptr, rows, columns, step, turned}; }

  CONTACTNET_HOST_DEVICE float get(int64_t row, int64_t column) const {
    const int64_t at = row * step + column;
    return (__half2float(high[at]) + (low == nullptr ? 0 : __half2float(low[at]))) / scale;
  }
  CONTACTNET_HOST_DEVICE void set(int64_t row, int64_t column, float value) const {
    const int64_t at = row * step + column;
    const __half nearest = __float2half_rn(value * scale);
    high[at] = nearest;
    if (low != nullptr) low[at] = __float2half_rn(value * scale - __half2float(nearest));
  }
};

inline Tensor split_storage(Gpu& gpu, Halves halves, int64_t rows, int64_t columns) {
  return gpu.memory().empty({static_cast<int>(halves), rows, columns}, DType::float16);
}

struct ProductFactors {
  float product = 1;
  /// With 0, what the result held does not matter.
  float kept = 0;
};

/// result = product * left * right + kept * result.
void multiply(Gpu& gpu, const SplitMatrix& left, const SplitMatrix& right, const Matrix& result,
              const ProductFactors& factors = {});

/// The same for left * right', where only the result's lower triangle is wanted, at a little over
/// half of the cost. Some of the upper triangle is overwritten too.
void multiply_lower(Gpu& gpu, const SplitMatrix& left, const SplitMatrix& right,
                    const Matrix& result, const ProductFactors& factors = {});

/// The rows of a triangle that one call to cuBLAS takes: few, but enough to fill a card.
inline int64_t panel_rows(int64_t order) {
  return std::max<int64_t>(512, round_up(order / 16, 256));
}

void split(Gpu& gpu, const Matrix& source, const SplitMatrix& target);

}  // namespace contactnet::cuda
