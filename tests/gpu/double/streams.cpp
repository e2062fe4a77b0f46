#include "tests/gpu/double/streams.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/ledger.hpp"
#include "tests/gpu/double/memory.hpp"

struct CUstream_st {  // NOLINT(readability-identifier-naming)
  int card = gpu_double::selected_card();
  std::vector<std::function<void()>> work;
};

/// Its work keeps the arguments that it was recorded with, as a card's does.
struct CUgraph_st {  // NOLINT(readability-identifier-naming)
  cudaStream_t source;
  /// While it is recorded, the ledger that it started from; then what it added.
  gpu_double::Ledger cost;
  std::vector<std::function<void()>> work;
};

struct CUgraphExec_st : CUgraph_st {};  // NOLINT(readability-identifier-naming)

namespace gpu_double {
namespace {

auto& streams = *new std::vector<cudaStream_t>;
thread_local cudaGraph_t recording = nullptr;

bool is_recording(cudaStream_t stream) {
  return recording != nullptr && recording->source == stream;
}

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
  (is_recording(stream) ? recording->work : stream->work).push_back(std::move(work));
}

void refuse_while_recording(const char* action) {
  if (recording != nullptr) fail(fmt::format("{} while a graph was being recorded", action));
}

void enqueue_call(const char* name, cudaStream_t stream, std::function<void()> work) {
  const auto turn = take_turn();
  count_call(name);
  enqueue(stream, std::move(work));
}

void finish_all_streams() {
  const auto turn = take_turn();
  refuse_while_recording("the host waited for the card");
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
  refuse_while_recording("the host waited for a stream");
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

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const auto turn = take_turn();
  if (mode != cudaStreamCaptureModeThreadLocal) fail("this mode of capture is not modelled");
  refuse_while_recording("a capture began");
  recording = new CUgraph_st{stream, ledger};
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = is_recording(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

// Nothing has run, so what the calls were charged moves from the ledger to the graph.
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const auto turn = take_turn();
  if (!is_recording(stream)) return cudaErrorIllegalState;
  const auto move = [](auto& total, auto& cost) {
    const auto added = total - cost;
    total = std::exchange(cost, added);
  };
  move(ledger.launches, recording->cost.launches);
  move(ledger.tensor_core_flops, recording->cost.tensor_core_flops);
  move(ledger.float32_flops, recording->cost.float32_flops);
  move(ledger.float64_flops, recording->cost.float64_flops);
  *graph = std::exchange(recording, nullptr);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  if (has_fault("graphs")) return cudaErrorNotSupported;
  *runnable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  const auto turn = take_turn();
  count_call("graph");
  ledger.graph_nodes += runnable->cost.launches;
  ledger.tensor_core_flops += runnable->cost.tensor_core_flops;
  ledger.float32_flops += runnable->cost.float32_flops;
  ledger.float64_flops += runnable->cost.float64_flops;
  for (const auto& work : runnable->work) enqueue(stream, work);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
  delete runnable;
  return cudaSuccess;
}
