#include "tests/gpu/double/streams.hpp"

#include <utility>
#include <vector>

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/ledger.hpp"
#include "tests/gpu/double/memory.hpp"

struct CUstream_st {  // NOLINT(readability-identifier-naming)
  int card = gpu_double::selected_card();
  std::vector<std::function<void()>> work;
};

namespace gpu_double {
namespace {

auto& streams = *new std::vector<cudaStream_t>;

void finish(cudaStream_t stream) {
  if (stream->work.empty()) return;
  const OpenMemory open;
  for (const auto& work : std::exchange(stream->work, {})) work();
}

}  // namespace

void enqueue(cudaStream_t stream, std::function<void()> work) {
  const auto turn = take_turn();
  if (stream == nullptr) fail("work was put on the default stream, which orders nothing of ours");
  if (stream->card != selected_card()) fail("a stream was used while another card was selected");
  stream->work.push_back(std::move(work));
}

void enqueue_call(const char* name, cudaStream_t stream, std::function<void()> work) {
  const auto turn = take_turn();
  count_call(name);
  enqueue(stream, std::move(work));
}

void finish_all_streams() {
  const auto turn = take_turn();
  bool waited = false;
  for (cudaStream_t stream : streams) {
    waited |= !stream->work.empty();
    finish(stream);
  }
  ledger.host_waits += waited;
}

}  // namespace gpu_double

using namespace gpu_double;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const auto turn = take_turn();
  if (has_fault("busy")) return cudaErrorMemoryAllocation;
  *stream = streams.emplace_back(new CUstream_st);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const auto turn = take_turn();
  finish(stream);
  std::erase(streams, stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto turn = take_turn();
  constexpr int launches_before_failure = 40;
  if (has_fault("later") && ledger.launches > launches_before_failure) {
    stream->work.clear();
    return cudaErrorLaunchFailure;
  }
  ledger.host_waits += !stream->work.empty();
  finish(stream);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  finish_all_streams();
  return cudaSuccess;
}
