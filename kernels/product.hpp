#pragma once

#include <cstdint>

#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A batch of matrices within a tensor: element (b, r, c) is at
/// offset + b * batch_stride + r * row_stride + c * column_stride. One of the last two is 1.
struct Matrices {
  Tensor tensor;
  int64_t count = 1;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t offset = 0;
  int64_t batch_stride = rows * columns;
  int64_t row_stride = columns;
  int64_t column_stride = 1;

  /// The whole tensor, cut into dense matrices of this size.
  static Matrices of(const Tensor& tensor, int64_t rows, int64_t columns) {
    return {tensor, tensor.size() / (rows * columns), rows, columns};
  }
  /// The same along its last two axes.
  static Matrices of(const Tensor& tensor) { return of(tensor, tensor.dim(-2), tensor.dim(-1)); }

  Matrices transposed() const {
    return {tensor, count, columns, rows, offset, batch_stride, column_stride, row_stride};
  }
  bool is_row_major() const { return column_stride == 1 && row_stride >= columns; }
  /// What BLAS calls the leading dimension.
  int64_t line_stride() const { return is_row_major() ? row_stride : column_stride; }
};

struct ProductFactors {
  float product = 1;
  /// With 0, what the result held does not matter.
  float kept = 0;
};

class ProductKernels {
 public:
  virtual ~ProductKernels() = default;

  /// result = factors.product * left * right + factors.kept * result, summed in float32. The result
  /// is row-major. An operand with a batch stride of 0 serves all of the result's matrices.
  virtual void multiply(const Matrices& left, const Matrices& right, const Matrices& result,
                        ProductFactors factors) = 0;
};

}  // namespace contactnet
