#include "tests/gpu/double/threads.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/fibre.hpp"
#include "tests/gpu/double/ledger.hpp"
#include "tests/gpu/double/streams.hpp"

// NOLINTBEGIN(readability-identifier-naming)
uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;
// NOLINTEND(readability-identifier-naming)

namespace gpu_double {

unsigned lane = 0;

namespace {

constexpr unsigned warp_threads = 32;
constexpr unsigned most_threads = 1024;

uint3 position(uint64_t index, dim3 extent) {
  return {static_cast<unsigned>(index % extent.x),
          static_cast<unsigned>(index / extent.x % extent.y),
          static_cast<unsigned>(index / extent.x / extent.y)};
}

int64_t volume(dim3 extent) {
  return int64_t{extent.x} * extent.y * extent.z;
}

struct Thread {
  unsigned number = 0;
  uint3 index{};
  /// Only a thread that has waited has one. The others run on whichever is free.
  Fibre* fibre = nullptr;
};

/// The threads that have reached it, in the order in which they did.
using Barrier = std::vector<Thread*>;

struct Warp {
  Barrier barrier;
  /// By turns, since a thread may give its next value before another has read the last.
  std::array<std::array<uint64_t, warp_threads>, 2> values{};
  unsigned exchanges = 0;
};

class Scheduler {
 public:
  void run(dim3 grid, dim3 block, const std::function<void()>& body) {
    gridDim = grid;
    blockDim = block;
    body_ = &body;
    threads_.resize(volume(block));
    for (unsigned t = 0; t < threads_.size(); ++t) threads_[t] = {t, position(t, block)};
    blocks_left_ = volume(grid);
    blocks_backwards_ = !blocks_backwards_;
    fibre_ = &host_;
    switch_to(next_thread());
  }

  void wait_for_block() { wait(block_barrier_, threads_.size()); }

  const uint64_t* exchange(uint64_t value) {
    Warp& warp = warps_[running_->number / warp_threads];
    auto& values = warp.values[warp.exchanges % 2];
    values[lane] = value;
    if (warp.barrier.size() + 1 == warp_threads) ++warp.exchanges;
    wait(warp.barrier, warp_threads);
    return values.data();
  }

 private:
  static void serve();

  void wait(Barrier& barrier, size_t members) {
    running_->fibre = fibre_;
    barrier.push_back(running_);
    if (barrier.size() == members) {
      ready_.insert(ready_.end(), barrier.rbegin(), barrier.rend());
      barrier.clear();
    }
    switch_to(next_thread());
  }

  /// Null at the end of the grid.
  Thread* next_thread() {
    if (ready_.empty()) {
      if (unfinished_ > 0) fail("some threads never reach a barrier or a shuffle");
      if (blocks_left_ == 0) return nullptr;
      start_block();
    }
    running_ = ready_.back();
    ready_.pop_back();
    threadIdx = running_->index;
    lane = running_->number % warp_threads;
    return running_;
  }

  void start_block() {
    const int64_t block = blocks_backwards_ ? blocks_left_ - 1 : volume(gridDim) - blocks_left_;
    --blocks_left_;
    blockIdx = position(block, gridDim);
    for (Thread& thread : threads_) ready_.push_back(&thread);
    if (blocks_started_++ % 2 == 0) std::ranges::reverse(ready_);
    unfinished_ = threads_.size();
  }

  void switch_to(Thread* thread) {
    Fibre* target = thread == nullptr ? &host_ : std::exchange(thread->fibre, nullptr);
    if (target == nullptr) {
      if (idle_.empty()) idle_.push_back(new Fibre(serve));
      target = idle_.back();
      idle_.pop_back();
    }
    if (target != fibre_) std::exchange(fibre_, target)->switch_to(*target);
  }

  const std::function<void()>* body_ = nullptr;
  std::vector<Thread> threads_;
  /// The last runs next.
  std::vector<Thread*> ready_;
  Thread* running_ = nullptr;
  size_t unfinished_ = 0;
  int64_t blocks_left_ = 0;
  int64_t blocks_started_ = 0;
  bool blocks_backwards_ = true;
  Barrier block_barrier_;
  std::array<Warp, most_threads / warp_threads> warps_;
  Fibre host_;
  Fibre* fibre_ = nullptr;
  std::vector<Fibre*> idle_;
};

Scheduler& scheduler = *new Scheduler;

void Scheduler::serve() {
  for (Scheduler& self = scheduler;;) {
    (*self.body_)();
    --self.unfinished_;
    Thread* next = self.next_thread();
    if (next != nullptr && next->fibre == nullptr) continue;
    self.idle_.push_back(self.fibre_);
    self.switch_to(next);
  }
}

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   std::function<void()> thread) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  if (has_fault("no-code")) return cudaErrorNoKernelImageForDevice;
  if (volume(grid) == 0 || grid.x > INT32_MAX || std::max(grid.y, grid.z) > UINT16_MAX ||
      volume(block) == 0 || volume(block) > most_threads || block.z > 64) {
    return cudaErrorInvalidConfiguration;
  }
  if (config.dynamicSmemBytes > 0) fail("dynamic shared memory is not modelled");
  const auto turn = take_turn();
  count_kernel(kernel, volume(grid) * volume(block));
  enqueue(config.stream, [=, body = std::move(thread)] { scheduler.run(grid, block, body); });
  return cudaSuccess;
}

void wait_for_block() {
  scheduler.wait_for_block();
}

const uint64_t* exchange_in_warp(unsigned mask, uint64_t value) {
  if (mask != ~0U) fail("only whole warps are modelled");
  return scheduler.exchange(value);
}

}  // namespace gpu_double
