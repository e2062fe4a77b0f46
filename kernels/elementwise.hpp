#pragma once

// The arithmetic of one element, shared by the CPU and CUDA kernels.

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define CONTACTNET_HOST_DEVICE __host__ __device__ inline
#else
#define CONTACTNET_HOST_DEVICE inline
#endif

namespace contactnet {

enum class Activation { identity, relu, elu, sigmoid };

/// A NaN stays a NaN.
CONTACTNET_HOST_DEVICE float activate(Activation activation, float x) {
  switch (activation) {
    case Activation::relu:
      return x < 0 ? 0 : x;
    case Activation::elu:
      return x < 0 ? expm1f(x) : x;
    case Activation::sigmoid:
      return 1 / (1 + expf(-x));
    default:
      return x;
  }
}

/// The derivative, from the activation's output.
CONTACTNET_HOST_DEVICE float activation_slope(Activation activation, float output) {
  switch (activation) {
    case Activation::relu:
      return output > 0 ? 1 : 0;
    case Activation::elu:
      return output > 0 ? 1 : output + 1;
    case Activation::sigmoid:
      return output * (1 - output);
    default:
      return 1;
  }
}

/// The number of values that border_case takes for a kernel of this odd extent.
CONTACTNET_HOST_DEVICE int border_cases(int kernel) {
  return (kernel / 2 + 1) * (kernel / 2 + 1);
}

/// Along one axis, which taps fall on the padding: (taps before the start) * (kernel / 2 + 1) +
/// (taps past the end). Zero in the interior.
CONTACTNET_HOST_DEVICE int border_case(int position, int extent, int kernel, int dilation) {
  const int radius = kernel / 2;
  const int remaining = extent - 1 - position;
  const int before = position >= radius * dilation ? 0 : radius - position / dilation;
  const int after = remaining >= radius * dilation ? 0 : radius - remaining / dilation;
  return before * (radius + 1) + after;
}

/// Cross-entropy of sigmoid(logit) against a target in 0..1.
CONTACTNET_HOST_DEVICE float binary_cross_entropy(float logit, float target) {
  return (logit < 0 ? 0 : logit) - logit * target + log1pf(expf(-fabsf(logit)));
}

struct AdamStep {
  float learning_rate = 1e-3F;
  float beta1 = 0.9F;
  float beta2 = 0.999F;
  float epsilon = 1e-7F;
  /// 1 - beta^t at step t, counted from 1.
  float correction1 = 1;
  float correction2 = 1;
};

CONTACTNET_HOST_DEVICE void adam_update(const AdamStep& step, float gradient, float& weight,
                                        float& mean, float& square) {
  mean = step.beta1 * mean + (1 - step.beta1) * gradient;
  square = step.beta2 * square + (1 - step.beta2) * gradient * gradient;
  const float change = mean / step.correction1 / (sqrtf(square / step.correction2) + step.epsilon);
  weight -= step.learning_rate * change;
}

}  // namespace contactnet
