// One number for each pair of columns, from its 21 x 21 block. A thread takes a pair i < j and
// writes both places, so that results are exactly symmetric.

#include <contactnet/kernels/cuda/pair_scores.hpp>

#include <contactnet/kernels/cuda/alignment.hpp>
#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/one_hot.cuh>
#include <contactnet/kernels/cuda/solvers.hpp>

namespace contactnet::cuda {
namespace {

/// Entry [ia, jb] is at i * i_step + j * j_step + a * a_step + b.
struct Blocks {
  const float* entries;
  int64_t i_step;
  int64_t j_step;
  int64_t a_step;
};

__global__ void norms_kernel(int64_t pairs, int64_t length, Blocks blocks, BlockPart part,
                             float* norms) {
  for (const int64_t pair : thread_items(pairs)) {
    const int64_t i = pair / length;
    const int64_t j = pair % length;
    if (i >= j) continue;
    const float* block = blocks.entries + i * blocks.i_step + j * blocks.j_step;
    float mean = 0;
    for (int a = 0; a < alphabet && part == BlockPart::centred_amino_acids; ++a) {
      for (int b = 0; b < alphabet; ++b) mean += block[a * blocks.a_step + b] / block_channels;
    }
    const int first = part == BlockPart::whole ? 0 : 1;
    float sum = 0;
    for (int a = first; a < alphabet; ++a) {
      for (int b = first; b < alphabet; ++b) {
        const float entry = block[a * blocks.a_step + b] - mean;
        sum += entry * entry;
      }
    }
    norms[pair] = norms[j * length + i] = sqrtf(sum);
  }
}

/// From the scatter matrix, in place.
__global__ void mean_field_kernel(int64_t size, Counts counts, float* matrix) {
  for (const int64_t index : thread_items(size)) {
    const int64_t u = index / counts.order;
    const int64_t v = index % counts.order;
    const double pair = counts.pair(matrix[index], u, v) / counts.total;
    matrix[index] = mean_field_covariance(pair, counts.frequency(u), counts.frequency(v)) +
                    (u == v ? mean_field_ridge : 0);
  }
}

__global__ void statistics_kernel(int64_t pairs, Counts counts, const float* scatter,
                                  const float* energies, float* information, float* potential) {
  const int64_t length = counts.order / alphabet;
  for (const int64_t pair : thread_items(pairs)) {
    const int64_t i = pair / length;
    const int64_t j = pair % length;
    if (i >= j) continue;
    double nats = 0;
    double energy = 0;
    for (int channel = 0; channel < block_channels; ++channel) {
      const int64_t u = i * alphabet + channel / alphabet;
      const int64_t v = j * alphabet + channel % alphabet;
      // Rounding can leave a count of nothing a little below zero.
      const double count = fmax(counts.pair(scatter[u * counts.order + v], u, v), 0.0);
      energy += energies[channel] * count;
      if (u % alphabet == 0 || v % alphabet == 0) continue;
      nats += information_term(smoothed_pair_frequency(count, counts.total),
                               smoothed_frequency(counts.singles[u], counts.total),
                               smoothed_frequency(counts.singles[v], counts.total));
    }
    information[pair] = information[j * length + i] = nats;
    potential[pair] = potential[j * length + i] = energy / counts.total;
  }
}

}  // namespace

void frobenius_norms(Gpu& gpu, const Tensor& blocks, BlockPart part, const Tensor& norms) {
  const int64_t length = norms.dim(0);
  const bool square = blocks.shape().size() == 2;
  const Blocks layout{.entries = blocks.data(),
                      .i_step = length * block_channels,
                      .j_step = square ? alphabet : block_channels,
                      .a_step = square ? length * alphabet : alphabet};
  gpu.memory().clear(norms);
  launch(gpu, norms_kernel, norms.size(), length, layout, part, norms.data());
}

void GpuAlignmentKernels::block_norms(const Tensor& precision, const Tensor& norms) {
  frobenius_norms(gpu_, precision, BlockPart::amino_acids, norms);
}

void GpuAlignmentKernels::mean_field_norms(const WeightedRows& rows, const Tensor& norms,
                                           const Observer& observer) {
  const OneHotRows one_hot(gpu_, rows);
  const Tensor matrix = gpu_.memory().empty({one_hot.order(), one_hot.order()});
  one_hot.scatter(matrix, observer);
  launch(gpu_, mean_field_kernel, matrix.size(), one_hot.counts(), matrix.data());
  observer.report({"mean-field DCA", 0, 1});
  frobenius_norms(gpu_, cholesky_inverse(gpu_, matrix), BlockPart::whole, norms);
  observer.report({"mean-field DCA", 1, 1});
}

void GpuAlignmentKernels::pair_statistics(const WeightedRows& rows, const Tensor& energies,
                                          const Tensor& information, const Tensor& potential,
                                          const Observer& observer) {
  const OneHotRows one_hot(gpu_, rows);
  const Tensor scatter = gpu_.memory().empty({one_hot.order(), one_hot.order()});
  one_hot.scatter(scatter, observer);
  const Tensor table = gpu_.memory().to_device(energies);
  gpu_.memory().clear(information);
  gpu_.memory().clear(potential);
  launch(gpu_, statistics_kernel, information.size(), one_hot.counts(), scatter.data(),
         table.data(), information.data(), potential.data());
}

}  // namespace contactnet::cuda
