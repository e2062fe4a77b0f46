#pragma once

#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {

/// The softmax of a few neighbouring logits, worked out by one thread.
class LocalSoftmax {
 public:
  template <typename T>
  __device__ LocalSoftmax(const T* logits, int64_t count) {
    for (int64_t k = 0; k < count; ++k) largest_ = fmaxf(largest_, widen(logits[k]));
    float sum = 0;
    for (int64_t k = 0; k < count; ++k) sum += expf(widen(logits[k]) - largest_);
    log_sum_ = logf(sum);
  }

  __device__ float log_probability(float logit) const { return (logit - largest_) - log_sum_; }
  __device__ float probability(float logit) const { return expf(log_probability(logit)); }

 private:
  float largest_ = -INFINITY;
  float log_sum_ = 0;
};

}  // namespace contactnet::cuda
