#include <contactnet/kernels/cuda/gpu.hpp>

#include <fmt/format.h>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cuda/allocator.hpp>

namespace contactnet::cuda {

Gpu::Gpu(int ordinal)
    : stream_(std::make_shared<const Stream>(ordinal)), memory_(make_allocator(stream_)) {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, ordinal), "identify the GPU");
  if (card.major < 8) {
    throw Error(fmt::format("the {} is sm_{}{}, and contactnet needs sm_80 (A100) or later",
                            card.name, card.major, card.minor));
  }
  multiprocessors_ = card.multiProcessorCount;
  total_bytes_ = static_cast<int64_t>(card.totalGlobalMem);

  check(cublasCreate(&cublas_.handle), "start");
  check(cublasSetStream(cublas(), stream()), "take a stream");
  // Float32 products stay float32, not TF32, and 16-bit ones are summed in float32 throughout.
  check(cublasSetMathMode(cublas(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
        "set its precision");

  check(cudnnCreate(&cudnn_.handle), "start");
  check(cudnnSetStream(cudnn(), stream()), "take a stream");

  check(cusolverDnCreate(&cusolver_.handle), "start");
  check(cusolverDnSetStream(cusolver(), stream()), "take a stream");
}

Gpu::~Gpu() {
  // Handles must be destroyed with their own card current.
  cudaSetDevice(ordinal());
}

}  // namespace contactnet::cuda
