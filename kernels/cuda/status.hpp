#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>
#include <cusolverDn.h>

#include <string>
#include <string_view>

namespace contactnet::cuda {

/// With cuDNN's own account of its last failure.
std::string describe(cudnnStatus_t status);

/// Each throws Error unless the call succeeded. `action` completes "failed to ...".
void check(cudaError_t status, std::string_view action);
void check(cublasStatus_t status, std::string_view action);
void check(cudnnStatus_t status, std::string_view action);
void check(cusolverStatus_t status, std::string_view action);

}  // namespace contactnet::cuda
