// The cuBLAS calls that the back end makes, as the manual defines them.

#include <cblas.h>
#include <cublas_v2.h>

#include <algorithm>
#include <cmath>

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/matrices.hpp"
#include "tests/gpu/double/streams.hpp"

struct cublasContext {  // NOLINT(readability-identifier-naming)
  cudaStream_t stream = nullptr;
};

using namespace gpu_double;

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t mode) {
  if (mode != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) fail("this mode is not modelled");
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_NOT_SUPPORTED ? "the requested functionality is not supported"
                                               : "an unsupported value or parameter was passed";
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int64_t m,
    int64_t n, int64_t k, const void* alpha, const void* a, cudaDataType a_type, int64_t a_step,
    long long a_stride, const void* b, cudaDataType b_type, int64_t b_step, long long b_stride,
    const void* beta, void* c, cudaDataType c_type, int64_t c_step, long long c_stride,
    int64_t batch, cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  const bool a_turned = a_operation != CUBLAS_OP_N;
  const bool b_turned = b_operation != CUBLAS_OP_N;
  const Operand left{a, a_type, a_turned ? k : m, a_turned ? m : k, a_step};
  const Operand right{b, b_type, b_turned ? n : k, b_turned ? k : n, b_step};
  const Operand result{c, c_type, m, n, c_step};
  for (const Operand& operand : {left, right, result}) {
    if (operand.step < std::max<int64_t>(operand.length, 1) || operand.runs < 0) {
      return CUBLAS_STATUS_INVALID_VALUE;
    }
  }
  if (compute != CUBLAS_COMPUTE_32F || a_type != b_type ||
      (c_type != a_type && c_type != CUDA_R_32F)) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  if (m * n * batch == 0) return CUBLAS_STATUS_SUCCESS;
  if (a == c || b == c) fail("a product overwrites its own operand");

  const float factor = *static_cast<const float*>(alpha) * (has_fault("product") ? 1.01F : 1);
  const float kept = *static_cast<const float*>(beta);
  count_flops(a_type, 2.0 * m * n * k * batch);
  enqueue_call("product", handle->stream, [=] {
    for (int64_t item = 0; item < batch; ++item) {
      const Operand target = result.shifted(item * c_stride);
      std::vector<float> sums = kept == 0 ? std::vector<float>(m * n) : target.read();
      cblas_sgemm(CblasColMajor, a_turned ? CblasTrans : CblasNoTrans,
                  b_turned ? CblasTrans : CblasNoTrans, m, n, k, factor,
                  left.shifted(item * a_stride).read().data(), std::max<int64_t>(left.length, 1),
                  right.shifted(item * b_stride).read().data(), std::max<int64_t>(right.length, 1),
                  kept, sums.data(), m);
      target.write(sums);
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasStrsm_64(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill,
                              cublasOperation_t operation, cublasDiagType_t diagonal, int64_t m,
                              int64_t n, const float* alpha, const float* a, int64_t a_step,
                              float* b, int64_t b_step) {
  if (side != CUBLAS_SIDE_LEFT || operation != CUBLAS_OP_N || diagonal != CUBLAS_DIAG_NON_UNIT) {
    fail("this kind of triangular solution is not modelled");
  }
  if (a_step < m || b_step < m) return CUBLAS_STATUS_INVALID_VALUE;
  count_flops(CUDA_R_32F, 1.0 * m * m * n);
  enqueue_call("triangular solution", handle->stream, [=, factor = *alpha] {
    Operand{a, CUDA_R_32F, m, m, a_step}.check();
    Operand{b, CUDA_R_32F, m, n, b_step}.check();
    cblas_strsm(CblasColMajor, CblasLeft, fill == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper,
                CblasNoTrans, CblasNonUnit, m, n, factor, a, a_step, b, b_step);
  });
  return CUBLAS_STATUS_SUCCESS;
}
