#include <contactnet/kernels/cuda/product.hpp>

#include <contactnet/kernels/cuda/network.hpp>

namespace contactnet::cuda {
namespace {

cudaDataType cuda_type(DType type) {
  if (type == DType::float32) return CUDA_R_32F;
  return type == DType::float16 ? CUDA_R_16F : CUDA_R_16BF;
}

int64_t matrix_size(const Tensor& matrices) {
  return matrices.dim(-2) * matrices.dim(-1);
}

}  // namespace

void multiply_into(Gpu& gpu, const Tensor& left, const Tensor& right, const Tensor& result,
                   const ProductOptions& options) {
  const auto operation = [&](Transpose side) {
    return options.transpose == side ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const int64_t inner = left.dim(options.transpose == Transpose::left ? -2 : -1);
  const cudaDataType type = cuda_type(result.type());
  // cuBLAS is column-major and so sees each matrix transposed: it makes result' = right' left'.
  check(cublasGemmStridedBatchedEx_64(
            gpu.cublas(), operation(Transpose::right), operation(Transpose::left), result.dim(-1),
            result.dim(-2), inner, &options.factor, right.data<void>(), type, right.dim(-1),
            matrix_size(right), left.data<void>(), type, left.dim(-1), matrix_size(left),
            &options.kept, result.data<void>(), type, result.dim(-1), matrix_size(result),
            result.size() / matrix_size(result), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
        "multiply matrices");
}

Tensor GpuNetworkKernels::multiply(const Tensor& left, const Tensor& right, Transpose transpose) {
  Tensor result = gpu_.memory().empty({left.dim(0), left.dim(transpose == Transpose::left ? 2 : 1),
                                       right.dim(transpose == Transpose::right ? 1 : 2)},
                                      left.type());
  multiply_into(gpu_, left, right, result, {.transpose = transpose});
  return result;
}

}  // namespace contactnet::cuda
