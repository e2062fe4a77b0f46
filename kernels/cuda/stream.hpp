#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdint>

namespace contactnet::cuda {

/// The one queue that all of a context's work goes through. That order is what makes it safe to
/// free a tensor, and hand its memory out again, while kernels that use it are still waiting.
class Stream {
 public:
  explicit Stream(int ordinal);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  int ordinal() const { return ordinal_; }
  /// Makes the GPU current in the calling thread, as every CUDA call needs.
  void select() const;
  /// Selects the GPU too.
  cudaStream_t get() const;
  void synchronise() const;
  /// How often it has been synchronised.
  int64_t waits() const { return waits_; }

 private:
  int ordinal_;
  cudaStream_t stream_ = nullptr;
  mutable std::atomic<int64_t> waits_ = 0;
};

}  // namespace contactnet::cuda
