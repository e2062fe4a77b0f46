#include "tests/gpu/double/memory.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <map>

#include <contactnet/core/numbers.hpp>
#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/ledger.hpp"
#include "tests/gpu/double/streams.hpp"

namespace gpu_double {
namespace {

/// A NaN in every floating type.
constexpr char unwritten = '\xFF';
constexpr size_t page = 4096;
constexpr size_t arena_bytes = size_t{1} << 39;

// Addresses are not used twice, so a freed block is never mistaken for a live one.
char* const arena = static_cast<char*>(
    mmap(nullptr, arena_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
size_t arena_top = 0;
int64_t bytes_in_use = 0;
auto& blocks = *new std::map<char*, size_t, std::less<>>;

/// Each block is followed by a margin that nothing may write.
size_t with_margin(size_t bytes) {
  return contactnet::round_up(bytes, page) + page;
}

bool is_on_card(const void* address) {
  return address >= arena && address < arena + arena_bytes;
}

void protect(char* first, size_t bytes, int access) {
  if (mprotect(first, bytes, access) != 0) fail("the host has no room for the card's memory");
}

}  // namespace

OpenMemory::OpenMemory() {
  protect(arena, arena_top, PROT_READ | PROT_WRITE);
}

OpenMemory::~OpenMemory() {
  protect(arena, arena_top, PROT_NONE);
}

void require_on_card(const void* first, size_t bytes, size_t alignment) {
  const auto* start = static_cast<const char*>(first);
  const auto next = blocks.upper_bound(start);
  if (next == blocks.begin() || start + bytes > std::prev(next)->first + std::prev(next)->second) {
    fail("a call was given memory that is not within one block on the card");
  }
  if (reinterpret_cast<uintptr_t>(first) % alignment != 0) fail("a call's memory is misaligned");
}

}  // namespace gpu_double

using namespace gpu_double;

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const auto turn = take_turn();
  *total = card().memory_bytes;
  *free = *total - bytes_in_use;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  const auto turn = take_turn();
  refuse_while_recording("memory was allocated");
  if (bytes > static_cast<size_t>(card().memory_bytes - bytes_in_use)) {
    return cudaErrorMemoryAllocation;
  }
  char* block = arena + arena_top;
  const size_t room = with_margin(bytes);
  protect(block, room, PROT_READ | PROT_WRITE);
  std::memset(block, unwritten, room);
  ASAN_POISON_MEMORY_REGION(block + bytes, room - bytes);
  protect(block, room, PROT_NONE);
  blocks[block] = bytes;
  arena_top += room;
  bytes_in_use += bytes;
  ++ledger.allocations;
  *address = block;
  return cudaSuccess;
}

cudaError_t cudaFree(void* address) {
  const auto turn = take_turn();
  finish_all_streams();
  auto* block = static_cast<char*>(address);
  const auto entry = blocks.extract(block);
  if (entry.empty()) fail("what was freed is not a block on the card");
  const size_t bytes = entry.mapped();
  const size_t room = with_margin(bytes);
  ASAN_UNPOISON_MEMORY_REGION(block + bytes, room - bytes);
  protect(block, room, PROT_READ);
  if (std::any_of(block + bytes, block + room, [](char byte) { return byte != unwritten; })) {
    fail("a kernel wrote past the end of a block");
  }
  protect(block, room, PROT_NONE);
  madvise(block, room, MADV_DONTNEED);
  bytes_in_use -= bytes;
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** address, size_t bytes) {
  const auto turn = take_turn();
  ++ledger.allocations;
  *address = std::malloc(bytes);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* address) {
  finish_all_streams();
  std::free(address);
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  attributes->type = is_on_card(address) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
  return cudaSuccess;
}

// CUDA only says that a copy from or to the host "might" be done on return, so here it never is.
cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  const auto turn = take_turn();
  for (const void* side : {source, static_cast<const void*>(target)}) {
    if (is_on_card(side)) require_on_card(side, bytes);
  }
  if (is_on_card(source) && is_on_card(target)) {
    count_call("copy");
  } else {
    refuse_while_recording("the host's memory was copied");
    ledger.bytes_copied += bytes;
  }
  enqueue(stream, [=] { std::memcpy(target, source, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t bytes, cudaStream_t stream) {
  const auto turn = take_turn();
  require_on_card(target, bytes);
  enqueue_call("clear", stream, [=] { std::memset(target, value, bytes); });
  return cudaSuccess;
}
