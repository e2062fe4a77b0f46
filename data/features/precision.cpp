#include <contactnet/data/features/precision.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/kernels/alignment_maths.hpp>

namespace contactnet {
namespace {

int64_t checked_length(const Tensor& precision) {
  const int64_t length = precision.shape().size() == 4 ? precision.dim(1) : 0;
  if (precision.shape() != Shape{1, length, length, block_channels} ||
      precision.type() != DType::float32) {
    throw InputError(fmt::format("expected a float32 precision matrix of 1 x L x L x 441, not {}",
                                 to_string(precision.shape())));
  }
  return length;
}

/// The transpose of a host matrix of `rows` rows, in tiles that stay in cache.
Tensor transposed(const Tensor& matrix, int64_t rows, const Shape& shape) {
  constexpr int64_t tile = 64;
  const float* source = matrix.values().data();
  const int64_t columns = matrix.size() / std::max<int64_t>(rows, 1);
  Tensor result = Tensor::zeros(shape);
  float* target = result.data();
  for (int64_t top = 0; top < rows; top += tile) {
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t row = top; row < std::min(rows, top + tile); ++row) {
        target[column * rows + row] = source[row * columns + column];
      }
    }
  }
  return result;
}

}  // namespace

Tensor precision_norms(const Context& context, const Tensor& precision) {
  const int64_t length = checked_length(precision);
  const Tensor norms = context.memory().empty({length, length});
  context.alignment().block_norms(context.memory().to_device(precision), norms);
  return context.memory().to_host(norms);
}

Tensor precision_diagonal(const Context& context, const Tensor& precision) {
  const Tensor diagonal = context.memory().empty({checked_length(precision), alphabet});
  context.alignment().block_diagonal(context.memory().to_device(precision), diagonal);
  return context.memory().to_host(diagonal);
}

Tensor precision_to_file_layout(const Tensor& precision) {
  const int64_t length = checked_length(precision);
  return transposed(precision, length * length, {block_channels, length, length});
}

Tensor precision_from_file_layout(const Tensor& channels) {
  const int64_t length = channels.shape().size() == 3 ? channels.dim(1) : 0;
  if (channels.shape() != Shape{block_channels, length, length}) {
    throw InputError(fmt::format("expected a precision matrix of 441 x L x L, not {}",
                                 to_string(channels.shape())));
  }
  return transposed(channels, block_channels, {1, length, length, block_channels});
}

}  // namespace contactnet
