#include <contactnet/kernels/cuda/alignment/matrices.hpp>

#include <contactnet/kernels/cuda/launch.cuh>

namespace contactnet::cuda {
namespace {

__global__ void split_kernel(int64_t size, Matrix source, SplitMatrix target) {
  for (const int64_t index : thread_items(size)) {
    const int64_t row = index / source.columns;
    const int64_t column = index - row * source.columns;
    target.set(row, column, source(row, column));
  }
}

cublasOperation_t operation(const SplitMatrix& matrix) {
  return matrix.turned ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace

void multiply(Gpu& gpu, const SplitMatrix& left, const SplitMatrix& right, const Matrix& result,
              const ProductFactors& factors) {
  const float factor = factors.product / (SplitMatrix::scale * SplitMatrix::scale);
  float kept = factors.kept;
  const auto add_product = [&](const __half* first, const __half* second) {
    if (first == nullptr || second == nullptr) return;
    // cuBLAS is column-major and so sees each matrix transposed: it makes result' = right' left'.
    check(cublasGemmStridedBatchedEx_64(
              gpu.cublas(), operation(right), operation(left), result.columns, result.rows,
              left.turned ? left.rows : left.columns, &factor, second, CUDA_R_16F, right.step, 0,
              first, CUDA_R_16F, left.step, 0, &kept, result.first, CUDA_R_32F, result.step, 0, 1,
              CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
          "multiply matrices");
    kept = 1;
  };
  add_product(left.low, right.high);
  add_product(left.high, right.low);
  add_product(left.high, right.high);
}

void multiply_lower(Gpu& gpu, const SplitMatrix& left, const SplitMatrix& right,
                    const Matrix& result, const ProductFactors& factors) {
  for (int64_t first = 0; first < result.rows; first += panel_rows(result.rows)) {
    const int64_t rows = std::min(panel_rows(result.rows), result.rows - first);
    multiply(gpu, left.part(first, 0, rows, left.columns),
             right.part(0, 0, first + rows, right.columns).transposed(),
             result.part(first, 0, rows, first + rows), factors);
  }
}

void split(Gpu& gpu, const Matrix& source, const SplitMatrix& target) {
  launch(gpu, split_kernel, source.rows * source.columns, source, target);
}

}  // namespace contactnet::cuda
