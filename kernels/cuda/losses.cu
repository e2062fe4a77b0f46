// Softmax and losses. They see a few channels, once a step, so one thread takes a whole pixel.

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network.hpp>
#include <contactnet/kernels/cuda/pack.cuh>
#include <contactnet/kernels/cuda/softmax.cuh>

namespace contactnet::cuda {
namespace {

template <typename T>
__global__ void softmax_kernel(int64_t pixels, int64_t channels, const T* input, T* output) {
  for (const int64_t pixel : thread_items(pixels)) {
    const LocalSoftmax softmax(input + pixel * channels, channels);
    for (int64_t k = pixel * channels; k < (pixel + 1) * channels; ++k) {
      narrow(softmax.probability(widen(input[k])), output[k]);
    }
  }
}

/// result = y * (gradient - sum of y * gradient).
template <typename T>
__global__ void softmax_gradient_kernel(int64_t pixels, int64_t channels, const T* output,
                                        const T* gradient, T* result) {
  for (const int64_t pixel : thread_items(pixels)) {
    const int64_t first = pixel * channels;
    float mean = 0;
    for (int64_t k = first; k < first + channels; ++k) {
      mean += widen(output[k]) * widen(gradient[k]);
    }
    for (int64_t k = first; k < first + channels; ++k) {
      narrow(widen(output[k]) * (widen(gradient[k]) - mean), result[k]);
    }
  }
}

/// These two return a pixel's weighted loss and write its gradient.
__device__ float binary_loss(int64_t channels, const float* logits, const float* targets,
                             float weight, float* gradient) {
  float sum = 0;
  for (int64_t k = 0; k < channels; ++k) {
    sum += binary_cross_entropy(logits[k], targets[k]);
    gradient[k] = weight * (activate(Activation::sigmoid, logits[k]) - targets[k]);
  }
  return weight * sum;
}

__device__ float categorical_loss(int64_t channels, const float* logits, const float* targets,
                                  float weight, float* gradient) {
  const LocalSoftmax softmax(logits, channels);
  float sum = 0;
  for (int64_t k = 0; k < channels; ++k) {
    sum -= targets[k] * softmax.log_probability(logits[k]);
    gradient[k] = weight * (softmax.probability(logits[k]) - targets[k]);
  }
  return weight * sum;
}

/// `gradient` starts as zeros.
__global__ void loss_kernel(int64_t pixels, int64_t channels, Loss loss, const float* logits,
                            const float* targets, const float* weights, float* gradient,
                            float* total) {
  float sum = 0;
  for (const int64_t pixel : thread_items(pixels)) {
    const float weight = weights[pixel];
    if (weight == 0) continue;
    const int64_t at = pixel * channels;
    sum += loss == Loss::binary_cross_entropy
               ? binary_loss(channels, logits + at, targets + at, weight, gradient + at)
               : categorical_loss(channels, logits + at, targets + at, weight, gradient + at);
  }
  add_from_all_threads(total, sum);
}

}  // namespace

void GpuNormalisation::softmax(const Tensor& input, const Tensor& output) {
  with_type(input.type(), [&]<typename T>() {
    launch(gpu_, softmax_kernel<T>, input.size() / input.dim(-1), input.dim(-1), input.data<T>(),
           output.data<T>());
  });
}

void GpuNormalisation::softmax_gradient(const Tensor& output, const Tensor& output_gradient,
                                        const Tensor& result) {
  with_type(output.type(), [&]<typename T>() {
    launch(gpu_, softmax_gradient_kernel<T>, output.size() / output.dim(-1), output.dim(-1),
           output.data<T>(), output_gradient.data<T>(), result.data<T>());
  });
}

void GpuTraining::add_loss(Loss loss, const Tensor& logits, const Tensor& targets,
                           const Tensor& weights, const Tensor& total, const Tensor& gradient) {
  gpu_.memory().clear(gradient);
  launch(gpu_, loss_kernel, weights.size(), logits.dim(-1), loss, logits.data(), targets.data(),
         weights.data(), gradient.data(), total.data());
}

}  // namespace contactnet::cuda
