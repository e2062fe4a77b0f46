#include <contactnet/kernels/cuda/solvers.hpp>

#include <utility>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cuda/vectors.hpp>

namespace contactnet::cuda {
namespace {

constexpr cublasFillMode_t triangle = CUBLAS_FILL_MODE_LOWER;

/// What a call to cuSOLVER needs beside its matrices.
struct SolverCall {
  explicit SolverCall(Gpu& owner) : gpu(owner), info(owner.zeros_of<int>(1)) {
    check(cusolverDnCreateParams(&parameters.handle), "create its parameters");
  }

  void allocate() {
    device_room = gpu.memory().empty({static_cast<int64_t>(device_bytes)}, DType::uint8);
    host_room = Tensor::zeros({static_cast<int64_t>(host_bytes)}, DType::uint8);
  }

  /// Waits for the device.
  bool succeeded() const { return gpu.read<int>(info) == 0; }

  Gpu& gpu;
  Tensor info;
  Owned<cusolverDnParams_t, cusolverDnDestroyParams> parameters;
  size_t device_bytes = 0;
  size_t host_bytes = 0;
  Tensor device_room;
  Tensor host_room;
};

}  // namespace

std::optional<Eigenpairs> try_eigendecomposition(Gpu& gpu, const Tensor& matrix) {
  const auto fits = [&](size_t bytes) { return std::cmp_less(bytes, gpu.memory().available()); };
  if (!fits(matrix.size() * sizeof(double))) return {};
  const int64_t order = matrix.dim(0);
  Eigenpairs pairs{gpu.zeros_of<double>(order), as_doubles(gpu, matrix)};
  SolverCall call(gpu);
  const cusolverStatus_t sized = cusolverDnXsyevd_bufferSize(
      gpu.cusolver(), call.parameters.handle, CUSOLVER_EIG_MODE_VECTOR, triangle, order, CUDA_R_64F,
      pairs.vectors.data<double>(), order, CUDA_R_64F, pairs.values.data<double>(), CUDA_R_64F,
      &call.device_bytes, &call.host_bytes);
  if (sized != CUSOLVER_STATUS_SUCCESS || !fits(call.device_bytes)) return {};

  call.allocate();
  const cusolverStatus_t solved = cusolverDnXsyevd(
      gpu.cusolver(), call.parameters.handle, CUSOLVER_EIG_MODE_VECTOR, triangle, order, CUDA_R_64F,
      pairs.vectors.data<double>(), order, CUDA_R_64F, pairs.values.data<double>(), CUDA_R_64F,
      call.device_room.data(), call.device_bytes, call.host_room.data(), call.host_bytes,
      call.info.data<int>());
  if (!call.succeeded() || solved != CUSOLVER_STATUS_SUCCESS) return {};
  return pairs;
}

Tensor cholesky_inverse(Gpu& gpu, const Tensor& matrix) {
  const int64_t order = matrix.dim(0);
  SolverCall call(gpu);
  check(cusolverDnXpotrf_bufferSize(gpu.cusolver(), call.parameters.handle, triangle, order,
                                    CUDA_R_32F, matrix.data(), order, CUDA_R_32F,
                                    &call.device_bytes, &call.host_bytes),
        "size a factorisation");
  call.allocate();
  check(
      cusolverDnXpotrf(gpu.cusolver(), call.parameters.handle, triangle, order, CUDA_R_32F,
                       matrix.data(), order, CUDA_R_32F, call.device_room.data(), call.device_bytes,
                       call.host_room.data(), call.host_bytes, call.info.data<int>()),
      "factorise a matrix");
  if (!call.succeeded()) throw Error("cannot invert a matrix that is not positive definite");

  Tensor inverse = gpu.memory().zeros(matrix.shape());
  add_to_diagonal(gpu, 1, inverse);
  check(cusolverDnXpotrs(gpu.cusolver(), call.parameters.handle, triangle, order, order, CUDA_R_32F,
                         matrix.data(), order, CUDA_R_32F, inverse.data(), order,
                         call.info.data<int>()),
        "invert a matrix");
  gpu.synchronise();
  return inverse;
}

}  // namespace contactnet::cuda
