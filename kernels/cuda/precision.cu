// The precision matrix. The result's own storage holds the covariance until the last step, and the
// eigendecomposition is nearly all of the time.

#include <cstdlib>
#include <string_view>

#include <contactnet/kernels/cuda/alignment.hpp>
#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/one_hot.cuh>
#include <contactnet/kernels/cuda/precision_by_products.hpp>
#include <contactnet/kernels/cuda/product.hpp>
#include <contactnet/kernels/cuda/solvers.hpp>

namespace contactnet::cuda {
namespace {

/// From the scatter matrix, in place.
__global__ void covariance_kernel(int64_t size, Counts counts, float* matrix) {
  for (const int64_t index : thread_items(size)) {
    const int64_t u = index / counts.order;
    const int64_t v = index % counts.order;
    const double first = smoothed_frequency(counts.singles[u], counts.total);
    const double second = smoothed_frequency(counts.singles[v], counts.total);
    if (u / alphabet == v / alphabet) {
      matrix[index] = u == v ? smoothed_variance(first) : 0;
    } else {
      const double pair = smoothed_pair_frequency(counts.pair(matrix[index], u, v), counts.total);
      matrix[index] = smoothed_covariance(pair, first, second);
    }
  }
}

__global__ void scale_eigenvectors_kernel(int64_t size, int64_t order, const double* values,
                                          const double* vectors, float* scaled) {
  for (const int64_t index : thread_items(size)) {
    const double drop = precision_spectrum(0) - precision_spectrum(values[index / order]);
    scaled[index] = vectors[index] * sqrt(fmax(drop, 0.0));
  }
}

/// [21 L, 21 L] to [L, L, 21, 21].
__global__ void to_blocks_kernel(int64_t size, int64_t length, const float* matrix, float* blocks) {
  for (const int64_t index : thread_items(size)) {
    const int64_t pair = index / block_channels;
    const int64_t u = pair / length * alphabet + index % block_channels / alphabet;
    const int64_t v = pair % length * alphabet + index % alphabet;
    blocks[index] = matrix[u * length * alphabet + v];
  }
}

__global__ void block_diagonal_kernel(int64_t order, const float* blocks, float* diagonal) {
  for (const int64_t u : thread_items(order)) {
    const int64_t pair = u / alphabet * (order / alphabet + 1);
    diagonal[u] = blocks[pair * block_channels + u % alphabet * (alphabet + 1)];
  }
}

/// g(0) I - V' (g(0) - g) V: written so, the many eigenvectors with g = g(0) add no rounding.
/// Overwrites `covariance`, unless the eigensolver fails and the result is absent.
Tensor precision_by_eigenvectors(Gpu& gpu, const Tensor& covariance, const Observer& observer) {
  observer.report({"precision matrix", 0, 1});
  const std::optional<Eigenpairs> pairs = try_eigendecomposition(gpu, covariance);
  if (!pairs) return {};
  launch(gpu, scale_eigenvectors_kernel, covariance.size(), covariance.dim(0),
         pairs->values.data<double>(), pairs->vectors.data<double>(), covariance.data());
  Tensor result = gpu.empty_like(covariance);
  multiply_into(gpu, covariance, covariance, result, {.transpose = Transpose::left, .factor = -1});
  add_to_diagonal(gpu, precision_spectrum(0), result);
  observer.report({"precision matrix", 1, 1});
  return result;
}

bool eigensolver_is_off() {
  const char* setting = std::getenv("CONTACTNET_GPU_EIGENSOLVER");
  return setting != nullptr && std::string_view(setting) == "off";
}

}  // namespace

void GpuAlignmentKernels::precision_matrix(const WeightedRows& rows, const Tensor& precision,
                                           const Observer& observer) {
  const OneHotRows one_hot(gpu_, rows);
  const Tensor covariance = precision.reshaped({one_hot.order(), one_hot.order()});
  one_hot.scatter(covariance, observer);
  launch(gpu_, covariance_kernel, covariance.size(), one_hot.counts(), covariance.data());
  Tensor result;
  if (!eigensolver_is_off()) result = precision_by_eigenvectors(gpu_, covariance, observer);
  if (!result) result = precision_by_products(gpu_, covariance, observer);
  launch(gpu_, to_blocks_kernel, precision.size(), rows.length(), result.data(), precision.data());
}

void GpuAlignmentKernels::block_diagonal(const Tensor& precision, const Tensor& diagonal) {
  launch(gpu_, block_diagonal_kernel, diagonal.size(), precision.data(), diagonal.data());
}

}  // namespace contactnet::cuda
