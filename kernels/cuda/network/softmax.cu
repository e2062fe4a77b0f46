// Softmax and losses, along the last axis. A warp takes a row, unless rows are so short that one
// thread's neighbours read the rest of the same sectors. Memory bandwidth is the limit.

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/kernels.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

struct ByThread {
  __device__ static Strided rows(int64_t count) { return thread_items(count); }
  __device__ static Strided entries(int64_t row, int64_t length) {
    return {row * length, 1, (row + 1) * length};
  }
  __device__ static float sum(float value) { return value; }
  __device__ static float largest(float value) { return value; }
};

struct ByWarp {
  __device__ static Strided rows(int64_t count) { return warp_items(count); }
  __device__ static Strided entries(int64_t row, int64_t length) {
    return {row * length + own_lane(), warp_threads, (row + 1) * length};
  }
  __device__ static float sum(float value) { return warp_sum(value); }
  __device__ static float largest(float value) {
    for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
      value = fmaxf(value, __shfl_xor_sync(~0U, value, distance));
    }
    return value;
  }
};

/// Runs kernel(rows, length, arguments...) in whichever of its two forms suits the tensor's rows.
template <typename Kernel, typename... Arguments>
void launch_rows(Gpu& gpu, Kernel* by_thread, Kernel* by_warp, const Tensor& tensor,
                 const Arguments&... arguments) {
  constexpr int64_t longest_for_a_thread = 8;
  const int64_t length = tensor.dim(-1);
  if (length <= longest_for_a_thread) {
    launch(gpu, by_thread, tensor.size() / length, length, arguments...);
  } else {
    launch_warps(gpu, by_warp, tensor.size() / length, length, arguments...);
  }
}

template <typename Team>
class RowSoftmax {
 public:
  template <typename T>
  __device__ RowSoftmax(const T* logits, const Strided& entries, float sharpness = 1)
      : sharpness_(sharpness) {
    for (const int64_t k : entries) largest_ = fmaxf(largest_, widen(logits[k]));
    largest_ = Team::largest(largest_);
    float sum = 0;
    for (const int64_t k : entries) sum += expf(sharpness * (widen(logits[k]) - largest_));
    log_sum_ = logf(Team::sum(sum));
  }

  __device__ float log_probability(float logit) const {
    return sharpness_ * (logit - largest_) - log_sum_;
  }
  __device__ float probability(float logit) const { return expf(log_probability(logit)); }

 private:
  float sharpness_;
  float largest_ = -INFINITY;
  float log_sum_ = 0;
};

template <typename Team, typename T>
__global__ void softmax_kernel(int64_t rows, int64_t length, const T* input, float sharpness,
                               T* output) {
  for (const int64_t row : Team::rows(rows)) {
    const Strided entries = Team::entries(row, length);
    const RowSoftmax<Team> softmax(input, entries, sharpness);
    for (const int64_t k : entries) narrow(softmax.probability(widen(input[k])), output[k]);
  }
}

/// result = sharpness * y * (gradient - sum of y * gradient).
template <typename Team, typename T>
__global__ void softmax_gradient_kernel(int64_t rows, int64_t length, const T* output,
                                        const T* gradient, float sharpness, T* result) {
  for (const int64_t row : Team::rows(rows)) {
    const Strided entries = Team::entries(row, length);
    float mean = 0;
    for (const int64_t k : entries) mean += widen(output[k]) * widen(gradient[k]);
    mean = Team::sum(mean);
    for (const int64_t k : entries)
      narrow(sharpness * widen(output[k]) * (widen(gradient[k]) - mean), result[k]);
  }
}

template <typename Team>
__global__ void loss_kernel(int64_t rows, int64_t length, Loss loss, const float* logits,
                            const float* targets, const float* weights, float* gradient,
                            float* total) {
  float sum = 0;
  for (const int64_t row : Team::rows(rows)) {
    const Strided entries = Team::entries(row, length);
    const float weight = weights[row];
    if (weight == 0) {
      for (const int64_t k : entries) gradient[k] = 0;
    } else if (loss == Loss::binary_cross_entropy) {
      for (const int64_t k : entries) {
        sum += weight * binary_cross_entropy(logits[k], targets[k]);
        gradient[k] = weight * (activate(Activation::sigmoid, logits[k]) - targets[k]);
      }
    } else {
      const RowSoftmax<Team> softmax(logits, entries);
      for (const int64_t k : entries) {
        sum -= weight * targets[k] * softmax.log_probability(logits[k]);
        gradient[k] = weight * (softmax.probability(logits[k]) - targets[k]);
      }
    }
  }
  add_from_all_threads(total, sum);
}

}  // namespace

void GpuNormalisation::softmax(const Tensor& input, float sharpness, const Tensor& result) {
  with_type(input.type(), [&]<typename T>() {
    launch_rows(gpu_, softmax_kernel<ByThread, T>, softmax_kernel<ByWarp, T>, input,
                input.data<T>(), sharpness, result.data<T>());
  });
}

void GpuNormalisation::softmax_gradient(const Tensor& output, const Tensor& output_gradient,
                                        float sharpness, const Tensor& result) {
  with_type(output.type(), [&]<typename T>() {
    launch_rows(gpu_, softmax_gradient_kernel<ByThread, T>, softmax_gradient_kernel<ByWarp, T>,
                output, output.data<T>(), output_gradient.data<T>(), sharpness, result.data<T>());
  });
}

void GpuTraining::add_loss(Loss loss, const Tensor& logits, const Tensor& targets,
                           const Tensor& weights, const Tensor& total, const Tensor& gradient) {
  launch_rows(gpu_, loss_kernel<ByThread>, loss_kernel<ByWarp>, logits, loss, logits.data(),
              targets.data(), weights.data(), gradient.data(), total.data());
}

}  // namespace contactnet::cuda
