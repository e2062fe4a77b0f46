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

/// On the host: the transpose of a matrix of `rows` rows, in this shape.
Tensor transposed(const Context& context, const Tensor& matrix, int64_t rows, const Shape& shape) {
  Memory& memory = context.memory();
  const Tensor input = matrix.reshaped({1, rows, matrix.size() / std::max<int64_t>(rows, 1)});
  return memory.to_host(context.network().transpose(memory.to_device(input))).reshaped(shape);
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

Tensor precision_to_file_layout(const Context& context, const Tensor& precision) {
  const int64_t length = checked_length(precision);
  return transposed(context, precision, length * length, {block_channels, length, length});
}

Tensor precision_from_file_layout(const Context& context, const Tensor& channels) {
  const int64_t length = channels.shape().size() == 3 ? channels.dim(1) : 0;
  if (channels.shape() != Shape{block_channels, length, length}) {
    throw InputError(fmt::format("expected a precision matrix of 441 x L x L, not {}",
                                 to_string(channels.shape())));
  }
  return transposed(context, channels, block_channels, {1, length, length, block_channels});
}

}  // namespace contactnet
