#include <contactnet/kernels/cuda/allocator.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#include <contactnet/core/numbers.hpp>
#include <contactnet/kernels/cuda/status.hpp>

namespace contactnet::cuda {
namespace {

bool on_device(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "locate a tensor");
  return attributes.type == cudaMemoryTypeDevice;
}

/// Pinned host memory, from which the card fetches uploads while the host goes on. Its room comes
/// free whenever the stream is synchronised, and it grows until that is often enough.
class Staging {
 public:
  explicit Staging(const Stream& stream) : stream_(stream) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() { release(); }

  /// A copy that lasts until the stream is next synchronised; null if there is no room for one.
  const std::byte* hold(const std::byte* source, int64_t bytes) {
    if (bytes > largest) return nullptr;
    if (std::exchange(waits_, stream_.waits()) != stream_.waits()) used_ = 0;
    if (used_ + bytes > capacity_) make_room(bytes);
    if (bytes > capacity_) return nullptr;
    std::byte* copy = block_ + std::exchange(used_, round_up(used_ + bytes, 256));
    std::memcpy(copy, source, bytes);
    return copy;
  }

 private:
  static constexpr int64_t smallest = 8 << 20;
  static constexpr int64_t largest = 256 << 20;

  void make_room(int64_t bytes) {
    const int64_t wanted = std::clamp(2 * (used_ + bytes), smallest, largest);
    stream_.synchronise();
    waits_ = stream_.waits();
    used_ = 0;
    if (wanted <= capacity_) return;
    release();
    void* block = nullptr;
    if (cudaMallocHost(&block, wanted) != cudaSuccess) return;
    block_ = static_cast<std::byte*>(block);
    capacity_ = wanted;
  }

  void release() {
    if (std::exchange(capacity_, 0) == 0) return;
    cudaSetDevice(stream_.ordinal());
    cudaDeviceSynchronize();
    cudaFreeHost(block_);
  }

  const Stream& stream_;
  std::byte* block_ = nullptr;
  int64_t capacity_ = 0;
  int64_t used_ = 0;
  int64_t waits_ = 0;
};

class GpuAllocator final : public Allocator {
 public:
  explicit GpuAllocator(std::shared_ptr<const Stream> stream) : stream_(std::move(stream)) {}

  Device device() const override { return Device::cuda; }

  std::byte* allocate(int64_t bytes) override {
    stream_->select();
    void* block = nullptr;
    const cudaError_t status = cudaMalloc(&block, bytes);
    if (status == cudaErrorMemoryAllocation) return nullptr;
    check(status, "allocate memory");
    return static_cast<std::byte*>(block);
  }

  // Destructors call this, so it must not throw. The next checked call reports a broken device.
  void release(std::byte* block) override {
    cudaSetDevice(stream_->ordinal());
    cudaDeviceSynchronize();
    cudaFree(block);
  }

  void copy(const std::byte* source, std::byte* target, int64_t bytes) override {
    if (bytes == 0 || source == target) return;
    cudaStream_t stream = stream_->get();
    const bool to_host = !on_device(target);
    const std::byte* held = to_host || on_device(source) ? source : staging_.hold(source, bytes);
    check(
        cudaMemcpyAsync(target, held != nullptr ? held : source, bytes, cudaMemcpyDefault, stream),
        "copy memory");
    if (to_host || held == nullptr) stream_->synchronise();
  }

  void clear(std::byte* target, int64_t bytes) override {
    if (bytes > 0) check(cudaMemsetAsync(target, 0, bytes, stream_->get()), "clear memory");
  }

  int64_t available() const override {
    stream_->select();
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure free memory");
    return static_cast<int64_t>(free);
  }

 private:
  std::shared_ptr<const Stream> stream_;
  Staging staging_{*stream_};
};

}  // namespace

std::unique_ptr<Allocator> make_allocator(std::shared_ptr<const Stream> stream) {
  return std::make_unique<GpuAllocator>(std::move(stream));
}

}  // namespace contactnet::cuda
