#include <contactnet/kernels/cuda/stream.hpp>

#include <contactnet/kernels/cuda/status.hpp>

namespace contactnet::cuda {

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
  ++waits_;
}

}  // namespace contactnet::cuda
