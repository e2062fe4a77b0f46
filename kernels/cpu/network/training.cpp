// Losses and optimiser steps.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>

namespace contactnet::cpu {
namespace {

// Each returns one pixel's loss, and writes its predictions: the gradient is those minus the
// targets.

float binary_loss(const float* logits, const float* targets, int64_t channels, float* predictions) {
  float loss = 0;
  for (int64_t c = 0; c < channels; ++c) {
    loss += binary_cross_entropy(logits[c], targets[c]);
    predictions[c] = activate(Activation::sigmoid, logits[c]);
  }
  return loss;
}

float class_loss(const float* logits, const float* targets, int64_t channels, float* predictions) {
  const float largest = *std::max_element(logits, logits + channels);
  float sum = 0;
  float loss = 0;
  for (int64_t c = 0; c < channels; ++c) {
    predictions[c] = std::exp(logits[c] - largest);
    sum += predictions[c];
    loss -= targets[c] * (logits[c] - largest);
  }
  for (int64_t c = 0; c < channels; ++c) predictions[c] /= sum;
  return loss + std::log(sum);
}

}  // namespace

void CpuTraining::add_loss(Loss loss, const Tensor& logits, const Tensor& targets,
                           const Tensor& weights, const Tensor& total, const Tensor& gradient) {
  const auto pixel_loss = loss == Loss::binary_cross_entropy ? binary_loss : class_loss;
  const int64_t channels = logits.dim(-1);
  workers_.memory.clear(gradient);
  std::vector<double> parts(workers_.threads);
  parallel_ranges(workers_.threads, weights.size(), [&](int part, int64_t begin, int64_t end) {
    double sum = 0;
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      const float weight = weights.data()[pixel];
      if (weight == 0) continue;
      const float* wanted = targets.data() + pixel * channels;
      float* change = gradient.data() + pixel * channels;
      sum += weight * pixel_loss(logits.data() + pixel * channels, wanted, channels, change);
      for (int64_t c = 0; c < channels; ++c) change[c] = weight * (change[c] - wanted[c]);
    }
    parts[part] = sum;
  });
  *total.data() += static_cast<float>(std::reduce(parts.begin(), parts.end()));
}

void CpuTraining::blend(float source_factor, const Tensor& source, float target_factor,
                        const Tensor& target) {
  const float* from = source.data();
  float* to = target.data();
  constexpr int64_t worth_sharing = 1 << 16;
  const int threads = target.size() < worth_sharing ? 1 : workers_.threads;
  parallel_ranges(threads, target.size(), [=](int, int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; ++at)
      to[at] = source_factor * from[at] + target_factor * to[at];
  });
}

double CpuTraining::sum_of_squares(const Tensor& input) {
  const std::span<const float> values = input.values();
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                               [](double value) { return value * value; });
}

void CpuTraining::adam(const AdamStep& step, const Tensor& gradient, const Tensor& weights,
                       const Tensor& mean, const Tensor& square) {
  const float* gradients = gradient.data();
  float* values = weights.data();
  float* means = mean.data();
  float* squares = square.data();
  parallel_ranges(workers_.threads, weights.size(), [=](int, int64_t begin, int64_t end) {
#pragma omp simd
    for (int64_t at = begin; at < end; ++at) {
      adam_update(step, gradients[at], values[at], means[at], squares[at]);
    }
  });
}

}  // namespace contactnet::cpu
