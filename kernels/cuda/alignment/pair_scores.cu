// The maps that come from pair counts, or from a matrix, block by block.

#include <contactnet/kernels/cuda/alignment/block_norms.cuh>
#include <contactnet/kernels/cuda/alignment/inverse.hpp>
#include <contactnet/kernels/cuda/alignment/kernels.hpp>
#include <contactnet/kernels/cuda/alignment/one_hot.cuh>
#include <contactnet/kernels/cuda/alignment/tiles.cuh>

namespace contactnet::cuda {
namespace {

/// Of [1, L, L, 441].
struct ChannelEntry {
  const float* blocks;
  int64_t length;

  __device__ float operator()(int64_t i, int a, int64_t j, int b) const {
    return blocks[(i * length + j) * block_channels + a * alphabet + b];
  }
};

struct MatrixEntry {
  Matrix matrix;

  __device__ float operator()(int64_t i, int a, int64_t j, int b) const {
    return matrix(i * alphabet + a, j * alphabet + b);
  }
};

struct MeanFieldCovariance {
  Counts counts;
  Matrix scatter;

  __device__ float operator()(int64_t u, int64_t v) const {
    if (u >= counts.order) return u == v;
    const double pair = counts.pair(scatter(u, v), u, v) / counts.total;
    return mean_field_covariance(pair, counts.frequency(u), counts.frequency(v)) +
           (u == v ? mean_field_ridge : 0);
  }
};

__global__ void statistics_kernel(int64_t pairs, Counts counts, Matrix scatter,
                                  const float* energies, float* information, float* potential) {
  const int64_t length = counts.order / alphabet;
  for (const int64_t pair : warp_items(pairs)) {
    const int64_t i = pair / length;
    const int64_t j = pair % length;
    if (j > i) continue;
    float nats = 0;
    float energy = 0;
    for (const int channel : lane_items(i == j ? 0 : block_channels)) {
      const int a = channel / alphabet;
      const int b = channel % alphabet;
      const int64_t u = i * alphabet + a;
      const int64_t v = j * alphabet + b;
      // Rounding can leave a count of nothing a little below zero.
      const double count = fmax(counts.pair(scatter(u, v), u, v), 0.0);
      energy += energies[b * alphabet + a] * count;
      if (a == 0 || b == 0) continue;
      nats += information_term(smoothed_pair_frequency(count, counts.total),
                               smoothed_frequency(counts.singles[u], counts.total),
                               smoothed_frequency(counts.singles[v], counts.total));
    }
    set_pair(information, length, i, j, warp_sum(nats));
    set_pair(potential, length, i, j, warp_sum(energy) / counts.total);
  }
}

}  // namespace

void GpuAlignmentKernels::block_norms(const Tensor& precision, const Tensor& norms) {
  frobenius_norms(gpu_, ChannelEntry{precision.data(), norms.dim(0)}, BlockPart::amino_acids,
                  norms);
}

void GpuAlignmentKernels::mean_field_norms(const WeightedRows& rows, const Tensor& norms,
                                           const Observer& observer) {
  const OneHotRows one_hot(gpu_, rows);
  const Tensor storage = one_hot.scatter(observer);
  const Matrix matrix = Matrix::of(storage);
  fill_lower(gpu_, MeanFieldCovariance{one_hot.counts(), matrix}, matrix);
  observer.report({"mean-field DCA", 0, 1});
  invert_lower(gpu_, matrix);
  frobenius_norms(gpu_, MatrixEntry{matrix}, BlockPart::whole, norms);
  observer.report({"mean-field DCA", 1, 1});
}

void GpuAlignmentKernels::pair_statistics(const WeightedRows& rows, const Tensor& energies,
                                          const Tensor& information, const Tensor& potential,
                                          const Observer& observer) {
  const OneHotRows one_hot(gpu_, rows);
  const Tensor scatter = one_hot.scatter(observer);
  const Tensor table = gpu_.memory().to_device(energies);
  launch_warps(gpu_, statistics_kernel, information.size(), one_hot.counts(), Matrix::of(scatter),
               table.data(), information.data(), potential.data());
}

}  // namespace contactnet::cuda
