#include <contactnet/kernels/cuda/network/kernels.hpp>

namespace contactnet::cuda {
namespace {

cudaDataType cuda_type(DType type) {
  if (type == DType::float32) return CUDA_R_32F;
  return type == DType::float16 ? CUDA_R_16F : CUDA_R_16BF;
}

cublasOperation_t operation(const Matrices& matrices) {
  return matrices.is_row_major() ? CUBLAS_OP_N : CUBLAS_OP_T;
}

std::byte* start(const Matrices& matrices) {
  return matrices.tensor.data<std::byte>() + matrices.offset * size_of(matrices.tensor.type());
}

}  // namespace

void GpuProduct::multiply(const Matrices& left, const Matrices& right, const Matrices& result,
                          ProductFactors factors) {
  const cudaDataType type = cuda_type(left.tensor.type());
  // cuBLAS is column-major and so sees each matrix transposed: it makes result' = right' left'.
  check(cublasGemmStridedBatchedEx_64(
            gpu_.cublas(), operation(right), operation(left), result.columns, result.rows,
            left.columns, &factors.product, start(right), type, right.line_stride(),
            right.batch_stride, start(left), type, left.line_stride(), left.batch_stride,
            &factors.kept, start(result), cuda_type(result.tensor.type()), result.line_stride(),
            result.batch_stride, result.count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
        "multiply matrices");
}

}  // namespace contactnet::cuda
