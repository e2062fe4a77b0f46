#include <contactnet/kernels/cuda/stream.hpp>

#include <utility>

#include <contactnet/kernels/cuda/status.hpp>

namespace contactnet::cuda {
namespace {

bool on_device(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "locate a tensor");
  return attributes.type == cudaMemoryTypeDevice;
}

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
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_->get()), "copy memory");
    if (!on_device(source) || !on_device(target)) stream_->synchronise();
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
};

}  // namespace

Stream::Stream(int ordinal) : ordinal_(ordinal) {
  select();
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
}

Stream::~Stream() {
  cudaStreamDestroy(stream_);
}

void Stream::select() const {
  check(cudaSetDevice(ordinal_), "select the GPU");
}

cudaStream_t Stream::get() const {
  select();
  return stream_;
}

void Stream::synchronise() const {
  check(cudaStreamSynchronize(get()), "finish its work");
}

std::unique_ptr<Allocator> make_allocator(std::shared_ptr<const Stream> stream) {
  return std::make_unique<GpuAllocator>(std::move(stream));
}

}  // namespace contactnet::cuda
