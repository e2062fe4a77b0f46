// The cuSOLVER calls that the back end makes, on LAPACK.

#include <cusolverDn.h>
#include <lapacke.h>

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/matrices.hpp"
#include "tests/gpu/double/memory.hpp"
#include "tests/gpu/double/streams.hpp"

struct cusolverDnContext {  // NOLINT(readability-identifier-naming)
  cudaStream_t stream = nullptr;
};

using namespace gpu_double;

namespace {

constexpr size_t workspace_bytes = 1024;

char triangle(cublasFillMode_t fill) {
  return fill == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
}

}  // namespace

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  *handle = new cusolverDnContext;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  delete handle;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* parameters) {
  *parameters = nullptr;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t /*parameters*/) {
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t, cusolverDnParams_t,
                                             cublasFillMode_t, int64_t, cudaDataType, const void*,
                                             int64_t, cudaDataType, size_t* device_bytes,
                                             size_t* host_bytes) {
  *device_bytes = workspace_bytes;
  *host_bytes = 0;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t,
                                  cublasFillMode_t fill, int64_t order, cudaDataType type,
                                  void* matrix, int64_t step, cudaDataType, void* workspace,
                                  size_t device_bytes, void*, size_t, int* info) {
  if (type != CUDA_R_32F || step < order || device_bytes < workspace_bytes) {
    return CUSOLVER_STATUS_INVALID_VALUE;
  }
  count_flops(type, 1.0 / 3 * order * order * order);
  enqueue_call("factorisation", handle->stream, [=] {
    Operand{matrix, type, order, order, step}.check();
    require_on_card(workspace, device_bytes);
    require_on_card(info, sizeof *info);
    auto* entries = static_cast<float*>(matrix);
    *info = LAPACKE_spotrf_work(LAPACK_COL_MAJOR, triangle(fill), order, entries, step);
    if (has_fault("factorisation")) entries[0] *= 1.01F;
  });
  return CUSOLVER_STATUS_SUCCESS;
}
