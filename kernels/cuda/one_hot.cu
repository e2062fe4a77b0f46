#include <contactnet/kernels/cuda/one_hot.cuh>

#include <numeric>

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/product.hpp>

namespace contactnet::cuda {
namespace {

__global__ void count_singles_kernel(int64_t cells, int64_t length, const uint8_t* states,
                                     const float* weights, double* singles) {
  for (const int64_t cell : thread_items(cells)) {
    atomicAdd(singles + cell % length * alphabet + states[cell], double{weights[cell / length]});
  }
}

/// `weights` may be null.
__global__ void centre_kernel(int64_t size, Counts counts, const uint8_t* states,
                              const float* weights, float* centred) {
  for (const int64_t index : thread_items(size)) {
    const float x = states[index / alphabet] == index % alphabet;
    const float frequency = float(counts.singles[index % counts.order]) / float(counts.total);
    const float scale = weights == nullptr ? 1 : sqrtf(weights[index / counts.order]);
    centred[index] = scale * (x - frequency);
  }
}

double total_weight(Gpu& gpu, const Tensor& weights) {
  const Tensor host = gpu.memory().to_host(weights);
  return std::accumulate(host.data(), host.data() + host.size(), 0.0);
}

}  // namespace

OneHotRows::OneHotRows(Gpu& gpu, const WeightedRows& rows)
    : gpu_(gpu),
      rows_(rows),
      total_(total_weight(gpu, rows.weights)),
      singles_(gpu.zeros_of<double>(order())) {
  launch(gpu, count_singles_kernel, rows.states.size(), rows.length(), rows.states.data<uint8_t>(),
         rows.weights.data(), singles_.data<double>());
}

Tensor OneHotRows::centred(int64_t first, Scale scale) const {
  Tensor result = gpu_.memory().empty({std::min(one_hot_chunk, rows_.depth() - first), order()});
  launch(gpu_, centre_kernel, result.size(), counts(),
         rows_.states.data<uint8_t>() + first * rows_.length(),
         scale == Scale::weighted ? rows_.weights.data() + first : nullptr, result.data());
  return result;
}

void OneHotRows::scatter(const Tensor& matrix, const Observer& observer) const {
  for (int64_t first = 0; first < rows_.depth(); first += one_hot_chunk) {
    const Tensor part = centred(first, Scale::weighted);
    multiply_into(gpu_, part, part, matrix,
                  {.transpose = Transpose::left, .kept = first == 0 ? 0.0F : 1.0F});
    gpu_.synchronise();
    observer.report({"pair counts", first + part.dim(0), rows_.depth()});
  }
}

}  // namespace contactnet::cuda
