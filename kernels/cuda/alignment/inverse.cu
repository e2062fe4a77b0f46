// With M = L L' and W the inverse of L, the inverse of M is W' W. W comes from halving M again and
// again, so that nearly all of the work is products, on tensor cores. cuSOLVER factorises the small
// blocks that are left on the diagonal.

#include <contactnet/kernels/cuda/alignment/inverse.hpp>

#include <algorithm>
#include <vector>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cuda/launch.cuh>

namespace contactnet::cuda {
namespace {

constexpr int64_t largest_leaf = 512;
/// Our lower triangle, as the column-major libraries see it.
constexpr cublasFillMode_t triangle = CUBLAS_FILL_MODE_UPPER;

__global__ void identity_kernel(int64_t size, int64_t order, float* matrix) {
  for (const int64_t index : thread_items(size)) matrix[index] = index % (order + 1) == 0;
}

class FactorInverter {
 public:
  FactorInverter(Gpu& gpu, int64_t order)
      : gpu_(gpu), outcomes_(gpu.zeros_of<int>(order / tile_side)) {
    check(cusolverDnCreateParams(&parameters_.handle), "create its parameters");
  }

  /// Overwrites `matrix`, and the lower triangle of `w`, which starts as zeros.
  void invert(const Matrix& matrix, const SplitMatrix& w) {
    if (matrix.rows <= largest_leaf) return invert_leaf(matrix, w);
    const int64_t top = round_up(matrix.rows / 2, tile_side);
    const int64_t rest = matrix.rows - top;
    const Matrix below = matrix.part(top, 0, rest, top);
    const Matrix corner = matrix.part(top, top, rest, rest);
    const SplitMatrix w_top = w.part(0, 0, top, top);
    const SplitMatrix w_below = w.part(top, 0, rest, top);
    const SplitMatrix w_corner = w.part(top, top, rest, rest);
    const auto set_w_below = [&](const SplitMatrix& left, const SplitMatrix& right, float factor) {
      multiply(gpu_, left, right, below, {.product = factor});
      split(gpu_, below, w_below);
    };

    invert(matrix.part(0, 0, top, top), w_top);
    split(gpu_, below, w_below);
    // This is L's own block, whose square the corner loses.
    set_w_below(w_below, w_top.transposed(), 1);
    multiply_lower(gpu_, w_below, w_below, corner, {.product = -1, .kept = 1});
    invert(corner, w_corner);
    set_w_below(w_below, w_top, 1);
    set_w_below(w_corner, w_below, -1);
  }

  /// Waits for the device.
  bool succeeded() const {
    const Tensor outcomes = gpu_.memory().to_host(outcomes_);
    return std::count(outcomes.data<int>(), outcomes.data<int>() + leaves_, 0) == leaves_;
  }

 private:
  void invert_leaf(const Matrix& matrix, const SplitMatrix& w) {
    const int64_t order = matrix.rows;
    size_t device_bytes = 0;
    size_t host_bytes = 0;
    check(cusolverDnXpotrf_bufferSize(gpu_.cusolver(), parameters_.handle, triangle, order,
                                      CUDA_R_32F, matrix.first, matrix.step, CUDA_R_32F,
                                      &device_bytes, &host_bytes),
          "size a factorisation");
    const Tensor room = gpu_.memory().empty({static_cast<int64_t>(device_bytes)}, DType::uint8);
    check(cusolverDnXpotrf(gpu_.cusolver(), parameters_.handle, triangle, order, CUDA_R_32F,
                           matrix.first, matrix.step, CUDA_R_32F, room.data<void>(), device_bytes,
                           host_rooms_.emplace_back(host_bytes).data(), host_bytes,
                           outcomes_.data<int>() + leaves_++),
          "factorise a matrix");

    const Tensor inverse = gpu_.memory().empty({order, order});
    launch(gpu_, identity_kernel, inverse.size(), order, inverse.data());
    const float one = 1;
    check(
        cublasStrsm_64(gpu_.cublas(), CUBLAS_SIDE_LEFT, triangle, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                       order, order, &one, matrix.first, matrix.step, inverse.data(), order),
        "invert a triangle");
    split(gpu_, Matrix::of(inverse), w);
  }

  Gpu& gpu_;
  /// cuSOLVER's, one for each leaf.
  Tensor outcomes_;
  int64_t leaves_ = 0;
  Owned<cusolverDnParams_t, cusolverDnDestroyParams> parameters_;
  std::vector<std::vector<std::byte>> host_rooms_;
};

}  // namespace

void invert_lower(Gpu& gpu, const Matrix& matrix) {
  const int64_t order = matrix.rows;
  const Tensor storage = split_storage(gpu, Halves::two, order, order);
  gpu.memory().clear(storage);
  const SplitMatrix w = SplitMatrix::of(storage);
  FactorInverter inverter(gpu, order);
  inverter.invert(matrix, w);
  // A panel of W's columns is zero above its first row.
  for (int64_t first = 0; first < order; first += panel_rows(order)) {
    const int64_t rows = std::min(panel_rows(order), order - first);
    multiply(gpu, w.part(first, first, order - first, rows).transposed(),
             w.part(first, 0, order - first, first + rows),
             matrix.part(first, 0, rows, first + rows));
  }
  if (!inverter.succeeded()) throw Error("cannot invert a matrix that is not positive definite");
}

}  // namespace contactnet::cuda
