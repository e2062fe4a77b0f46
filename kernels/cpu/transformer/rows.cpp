// The transformer's operations on one token at a time. The limit is memory, but for the float32
// product, which BLAS computes.

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>
#include <contactnet/kernels/cpu/transformer/kernels.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/transformer/rows.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/activations-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {

void normalise_row(const float* row, const float* gain, const float* offset, float epsilon,
                   int64_t width, float* result) {
  const Floats tag;
  Vector sum = splat(0);
  for (int64_t c = 0; c < width; c += lanes) sum += load(row + c, width - c);
  const Vector mean = hn::SumOfLanes(tag, sum) / splat(static_cast<float>(width));
  Vector squares = splat(0);
  for (int64_t c = 0; c < width; c += lanes) {
    const Vector excess = hn::LoadNOr(mean, tag, row + c, width - c) - mean;
    squares = hn::MulAdd(excess, excess, squares);
  }
  const Vector scale =
      splat(1 / std::sqrt(hn::ReduceSum(tag, squares) / static_cast<float>(width) + epsilon));
  for (int64_t c = 0; c < width; c += lanes) {
    const int64_t left = width - c;
    const Vector standard = (load(row + c, left) - mean) * scale;
    store(hn::MulAdd(standard, load(gain + c, left), load(offset + c, left)), result + c, left);
  }
}

void finish_row(const LinearTerms& terms, const Tensor& output, int64_t row) {
  const int64_t width = output.dim(-1);
  with_activation(terms.activation, [&]<Activation Kind>() HWY_ATTR {
    for (int64_t c = 0; c < width; c += lanes) {
      const int64_t left = width - c;
      const int64_t at = row * width + c;
      const Vector value = load(output.data() + at, left) + load(terms.bias.data() + c, left) +
                           load_or(terms.shortcut.data(), at, left, 0);
      store(activate<Kind>(value), output.data() + at, left);
    }
  });
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(normalise_row);
HWY_EXPORT(finish_row);

void CpuTransformer::embed(const Tensor& tokens, const Tensor& table, const Tensor& output) {
  const int64_t width = table.dim(1);
  for (int64_t row = 0; row < tokens.size(); ++row) {
    const float token = tokens.data()[row];
    float* target = output.data() + row * width;
    if (token >= 0 && token < static_cast<float>(table.dim(0))) {
      std::copy_n(table.data() + static_cast<int64_t>(token) * width, width, target);
    } else {
      std::fill_n(target, width, std::numeric_limits<float>::quiet_NaN());
    }
  }
}

void CpuTransformer::normalise_rows(const Tensor& input, const Tensor& gain, const Tensor& offset,
                                    float epsilon, const Tensor& output) {
  const int64_t width = input.dim(-1);
  parallel_ranges(workers_.threads, pixel_count(input), [&](int, int64_t begin, int64_t end) {
    for (int64_t at = begin * width; at < end * width; at += width) {
      HWY_DYNAMIC_DISPATCH(normalise_row)(input.data() + at, gain.data(), offset.data(), epsilon,
                                          width, output.data() + at);
    }
  });
}

void CpuTransformer::linear(const Tensor& input, const LinearTerms& terms, const Tensor& output,
                            Workspace workspace) {
  if (terms.matrix.type() == DType::uint8)
    return multiply_packed(input, terms, output, std::move(workspace));
  const int64_t rows = pixel_count(input);
  const int64_t inputs = input.dim(-1);
  const int64_t outputs = output.dim(-1);
  const BlasThreads blas_threads(workers_.threads);
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, outputs, inputs, 1, input.data(),
              inputs, terms.matrix.data(), inputs, 0, output.data(), outputs);
  parallel_ranges(workers_.threads, rows, [&](int, int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      HWY_DYNAMIC_DISPATCH(finish_row)(terms, output, row);
    }
  });
}

}  // namespace contactnet::cpu
#endif
