#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include <contactnet/core/memory.hpp>
#include <contactnet/core/observer.hpp>
#include <contactnet/kernels/cuda/status.hpp>
#include <contactnet/kernels/cuda/stream.hpp>

namespace contactnet::cuda {

/// Owns a handle of one of NVIDIA's libraries.
template <typename Handle, auto Destroy>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != nullptr) Destroy(handle);
  }

  Handle handle = nullptr;
};

/// One card's stream, memory and library handles. Each accessor of a stream or a handle also makes
/// the card current, so any thread may take its turn.
class Gpu {
 public:
  explicit Gpu(int ordinal);
  ~Gpu();

  int ordinal() const { return stream_->ordinal(); }
  int multiprocessors() const { return multiprocessors_; }
  int64_t total_bytes() const { return total_bytes_; }
  Memory& memory() { return memory_; }
  cudaStream_t stream() const { return stream_->get(); }
  void synchronise() const { stream_->synchronise(); }

  /// Tells the observer once the work so far is done. It waits only if the observer listens.
  void report(const Observer& observer, const Progress& progress) const {
    if (observer.on_progress) synchronise();
    observer.report(progress);
  }

  cublasHandle_t cublas() const { return selected(cublas_.handle); }
  cudnnHandle_t cudnn() const { return selected(cudnn_.handle); }
  cusolverDnHandle_t cusolver() const { return selected(cusolver_.handle); }

  Tensor empty_like(const Tensor& tensor) { return memory_.empty(tensor.shape(), tensor.type()); }

  /// These three give room for values of a type that tensors do not name.
  template <typename T>
  Tensor empty_of(int64_t count) {
    return memory_.empty({count * static_cast<int64_t>(sizeof(T))}, DType::uint8);
  }
  template <typename T>
  Tensor zeros_of(int64_t count) {
    return memory_.zeros({count * static_cast<int64_t>(sizeof(T))}, DType::uint8);
  }
  template <typename T>
  Tensor upload(const std::vector<T>& values) {
    const Tensor host =
        Tensor::zeros({static_cast<int64_t>(values.size() * sizeof(T))}, DType::uint8);
    std::copy(values.begin(), values.end(), host.data<T>());
    return memory_.clone(host);
  }

  /// The value in a tensor from zeros_of<T>(1). Waits for the device.
  template <typename T>
  T read(const Tensor& tensor) {
    return *memory_.to_host(tensor).data<T>();
  }

 private:
  template <typename Handle>
  Handle selected(Handle handle) const {
    stream_->select();
    return handle;
  }

  std::shared_ptr<const Stream> stream_;
  Memory memory_;
  int multiprocessors_ = 0;
  int64_t total_bytes_ = 0;
  Owned<cublasHandle_t, cublasDestroy> cublas_;
  Owned<cudnnHandle_t, cudnnDestroy> cudnn_;
  Owned<cusolverDnHandle_t, cusolverDnDestroy> cusolver_;
};

}  // namespace contactnet::cuda
