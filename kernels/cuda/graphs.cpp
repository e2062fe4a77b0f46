#include <contactnet/kernels/cuda/graphs.hpp>

#include <memory>

namespace contactnet::cuda {

Recorder::Replay record_graph(Gpu& gpu, const std::function<void()>& work) {
  cudaStream_t stream = gpu.stream();
  if (cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal) != cudaSuccess) return {};
  bool complete = true;
  try {
    work();
  } catch (...) {
    // Nothing has run, and an error that is not the recording's will come again when it does.
    complete = false;
  }
  Owned<cudaGraph_t, cudaGraphDestroy> graph;
  const auto runnable = std::make_shared<Owned<cudaGraphExec_t, cudaGraphExecDestroy>>();
  if (cudaStreamEndCapture(stream, &graph.handle) != cudaSuccess || !complete ||
      cudaGraphInstantiate(&runnable->handle, graph.handle, 0) != cudaSuccess) {
    return {};
  }
  return
      [&gpu, runnable] { check(cudaGraphLaunch(runnable->handle, gpu.stream()), "start a graph"); };
}

}  // namespace contactnet::cuda
