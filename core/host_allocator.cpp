#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include <contactnet/core/memory.hpp>
#include <contactnet/core/resources.hpp>

namespace contactnet {
namespace {

class HostAllocator final : public Allocator {
 public:
  Device device() const override { return Device::cpu; }

  std::byte* allocate(int64_t bytes) override {
    // Huge pages make first touches cheaper and spare the TLB in strided kernels.
    constexpr int64_t huge_page = int64_t{2} << 20;
    constexpr int64_t cache_line = 64;
    const bool huge = bytes >= huge_page;
    void* block = nullptr;
    if (posix_memalign(&block, huge ? huge_page : cache_line, bytes) != 0) return nullptr;
    if (huge) madvise(block, bytes, MADV_HUGEPAGE);
    return static_cast<std::byte*>(block);
  }

  void release(std::byte* block) override { std::free(block); }

  void copy(const std::byte* source, std::byte* target, int64_t bytes) override {
    std::memmove(target, source, bytes);
  }

  void clear(std::byte* target, int64_t bytes) override { std::memset(target, 0, bytes); }

  int64_t available() const override { return available_host_memory(); }
};

}  // namespace

std::unique_ptr<Allocator> make_host_allocator() {
  return std::make_unique<HostAllocator>();
}

}  // namespace contactnet
