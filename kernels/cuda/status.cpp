#include <contactnet/kernels/cuda/status.hpp>

#include <fmt/format.h>

#include <array>

#include <contactnet/core/error.hpp>

namespace contactnet::cuda {

std::string describe(cudnnStatus_t status) {
  std::array<char, 1024> detail{};
  cudnnGetLastErrorString(detail.data(), detail.size());
  return fmt::format("{} {}", cudnnGetErrorString(status), detail.data());
}

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  throw Error(fmt::format("CUDA failed to {}: {}", action, cudaGetErrorString(status)));
}

void check(cublasStatus_t status, std::string_view action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(fmt::format("cuBLAS failed to {}: {}", action, cublasGetStatusString(status)));
}

void check(cudnnStatus_t status, std::string_view action) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw Error(fmt::format("cuDNN failed to {}: {}", action, describe(status)));
}

void check(cusolverStatus_t status, std::string_view action) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw Error(fmt::format("cuSOLVER failed to {}: status {}", action, static_cast<int>(status)));
}

}  // namespace contactnet::cuda
