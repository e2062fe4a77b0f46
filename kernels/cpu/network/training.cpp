// Losses, and sums of flat arrays.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/network/softmax.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>

namespace contactnet::cpu {
namespace {

/// As class_loss.
float binary_loss(const float* logits, const float* targets, int64_t channels, float weight,
                  float* gradient) {
  float loss = 0;
  for (int64_t c = 0; c < channels; ++c) {
    loss += binary_cross_entropy(logits[c], targets[c]);
    gradient[c] = weight * (activate(Activation::sigmoid, logits[c]) - targets[c]);
  }
  return loss;
}

}  // namespace

void CpuTraining::add_loss(Loss loss, const Tensor& logits, const Tensor& targets,
                           const Tensor& weights, const Tensor& total, const Tensor& gradient) {
  const auto pixel_loss = loss == Loss::binary_cross_entropy ? binary_loss : class_loss;
  const int64_t channels = logits.dim(-1);
  std::vector<double> parts(workers_.threads);
  parallel_ranges(workers_.threads, weights.size(), [&](int part, int64_t begin, int64_t end) {
    double sum = 0;
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      const float weight = weights.data()[pixel];
      const int64_t at = pixel * channels;
      if (weight == 0) {
        std::fill_n(gradient.data() + at, channels, 0.0F);
      } else {
        sum += weight * pixel_loss(logits.data() + at, targets.data() + at, channels, weight,
                                   gradient.data() + at);
      }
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

}  // namespace contactnet::cpu
