// Softmax over the last axis, a vector at a time. The limit is the exponential.

#include <contactnet/kernels/cpu/network/softmax.hpp>

#include <cmath>
#include <limits>

#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/network/softmax.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/activations-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

/// The logits' largest, in every lane, and the sum of the powers.
struct SoftmaxScale {
  Vector largest;
  float sum;
};

/// Writes exp(sharpness * (logit - largest)).
HWY_INLINE SoftmaxScale write_powers(const float* logits, float sharpness, float* powers,
                                     int64_t width) {
  const Floats tag;
  const Vector lowest = splat(std::numeric_limits<float>::lowest());
  Vector largest = lowest;
  for (int64_t k = 0; k < width; k += lanes)
    largest = hn::Max(largest, hn::LoadNOr(lowest, tag, logits + k, width - k));
  largest = hn::MaxOfLanes(tag, largest);
  Vector sum = splat(0);
  for (int64_t k = 0; k < width; k += lanes) {
    const Vector excess = (load(logits + k, width - k) - largest) * splat(sharpness);
    // Smaller shares count for nothing, and would be slow subnormal numbers in later products.
    const Vector power = hn::IfThenZeroElse(hn::Lt(excess, splat(-40)), bounded_exp(excess));
    const Vector checked = hn::IfThenElse(hn::IsNaN(excess), excess, power);
    sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(tag, width - k), checked));
    store(power, powers + k, width - k);
  }
  return {largest, hn::ReduceSum(tag, sum)};
}

}  // namespace

void softmax_rows(const float* logits, float sharpness, float* shares, int64_t rows,
                  int64_t width) {
  for (int64_t row = 0; row < rows; ++row, logits += width, shares += width) {
    const Vector scale = splat(1 / write_powers(logits, sharpness, shares, width).sum);
    for (int64_t k = 0; k < width; k += lanes)
      store(hn::Mul(load(shares + k, width - k), scale), shares + k, width - k);
  }
}

float class_loss_row(const float* logits, const float* targets, int64_t width, float weight,
                     float* gradient) {
  const auto [largest, sum] = write_powers(logits, 1, gradient, width);
  Vector loss = splat(0);
  for (int64_t k = 0; k < width; k += lanes) {
    const int64_t left = width - k;
    const Vector target = load(targets + k, left);
    loss = hn::MulAdd(target, largest - load(logits + k, left), loss);
    store((load(gradient + k, left) * splat(1 / sum) - target) * splat(weight), gradient + k, left);
  }
  return hn::ReduceSum(Floats(), loss) + std::log(sum);
}

void softmax_gradient_rows(const float* shares, const float* gradient, float sharpness,
                           float* result, int64_t rows, int64_t width) {
  for (int64_t first = 0; first < rows * width; first += width) {
    const int64_t end = first + width;
    Vector mean = splat(0);
    for (int64_t k = first; k < end; k += lanes)
      mean = hn::MulAdd(load(shares + k, end - k), load(gradient + k, end - k), mean);
    mean = hn::SumOfLanes(Floats(), mean);
    for (int64_t k = first; k < end; k += lanes) {
      const Vector excess = (load(gradient + k, end - k) - mean) * splat(sharpness);
      store(hn::Mul(load(shares + k, end - k), excess), result + k, end - k);
    }
  }
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(softmax_rows);
HWY_EXPORT(softmax_gradient_rows);
HWY_EXPORT(class_loss_row);

float class_loss(const float* logits, const float* targets, int64_t classes, float weight,
                 float* gradient) {
  return HWY_DYNAMIC_DISPATCH(class_loss_row)(logits, targets, classes, weight, gradient);
}

void CpuNormalisation::softmax(const Tensor& input, float sharpness, const Tensor& result) {
  const int64_t width = input.dim(-1);
  parallel_ranges(workers_.threads, pixel_count(input), [&](int, int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(softmax_rows)(input.data() + begin * width, sharpness,
                                       result.data() + begin * width, end - begin, width);
  });
}

void CpuNormalisation::softmax_gradient(const Tensor& output, const Tensor& output_gradient,
                                        float sharpness, const Tensor& result) {
  const int64_t width = output.dim(-1);
  parallel_ranges(workers_.threads, pixel_count(output), [&](int, int64_t begin, int64_t end) {
    const int64_t first = begin * width;
    HWY_DYNAMIC_DISPATCH(softmax_gradient_rows)(output.data() + first,
                                                output_gradient.data() + first, sharpness,
                                                result.data() + first, end - begin, width);
  });
}

}  // namespace contactnet::cpu
#endif
