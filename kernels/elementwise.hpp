#pragma once

// The arithmetic of one element, shared by the CPU and CUDA kernels.

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define CONTACTNET_HOST_DEVICE __host__ __device__ inline
#else
#define CONTACTNET_HOST_DEVICE inline
#endif

namespace [[gnu::visibility("default")]] contactnet {

// To add an activation, name it here: every place that must know it then fails to compile.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"

enum class Activation { identity, relu, elu, sigmoid, gelu };

/// As model files store it; null past the last.
constexpr const char* activation_name(Activation activation) {
  switch (activation) {
    case Activation::identity:
      return "identity";
    case Activation::relu:
      return "relu";
    case Activation::elu:
      return "elu";
    case Activation::sigmoid:
      return "sigmoid";
    case Activation::gelu:
      return "gelu";
  }
  return nullptr;
}

/// Calls body<activation>(), to make the choice once for a whole loop.
template <typename Body>
auto with_activation(Activation activation, const Body& body) {
  switch (activation) {
    case Activation::identity:
      return body.template operator()<Activation::identity>();
    case Activation::relu:
      return body.template operator()<Activation::relu>();
    case Activation::elu:
      return body.template operator()<Activation::elu>();
    case Activation::sigmoid:
      return body.template operator()<Activation::sigmoid>();
    case Activation::gelu:
      return body.template operator()<Activation::gelu>();
  }
  __builtin_unreachable();
}

/// The standard normal distribution's share below x.
CONTACTNET_HOST_DEVICE float normal_share(float x) {
  return erfcf(-0.70710678F * x) / 2;
}

/// A NaN stays a NaN.
CONTACTNET_HOST_DEVICE float activate(Activation activation, float x) {
  switch (activation) {
    case Activation::identity:
      break;
    case Activation::relu:
      return x < 0 ? 0 : x;
    case Activation::elu:
      return x < 0 ? expm1f(x) : x;
    case Activation::sigmoid:
      return 1 / (1 + expf(-x));
    case Activation::gelu:
      return x * normal_share(x);
  }
  return x;
}

/// Most slopes follow from the output, so that training need not keep the input as well.
CONTACTNET_HOST_DEVICE bool slope_reads_input(Activation activation) {
  switch (activation) {
    case Activation::identity:
    case Activation::relu:
    case Activation::elu:
    case Activation::sigmoid:
      break;
    case Activation::gelu:
      return true;
  }
  return false;
}

/// The derivative. `at` is the activation's input if slope_reads_input, and otherwise its output.
CONTACTNET_HOST_DEVICE float activation_slope(Activation activation, float at) {
  switch (activation) {
    case Activation::identity:
      break;
    case Activation::relu:
      return at > 0 ? 1 : 0;
    case Activation::elu:
      return at > 0 ? 1 : at + 1;
    case Activation::sigmoid:
      return at * (1 - at);
    case Activation::gelu:
      return normal_share(at) + at * 0.39894228F * expf(-at * at / 2);
  }
  return 1;
}

#pragma GCC diagnostic pop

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
