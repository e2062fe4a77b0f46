#pragma once

#include <contactnet/kernels/cuda/gpu.hpp>
#include <contactnet/kernels/recorder.hpp>

namespace contactnet::cuda {

/// Recorder::record, as a CUDA graph. It must not outlive `gpu`.
Recorder::Replay record_graph(Gpu& gpu, const std::function<void()>& work);

}  // namespace contactnet::cuda
