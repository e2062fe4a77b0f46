// Every row against every other. A state has five bits, so 32 columns are five words, and two rows
// differ where any of the five do: seven instructions compare 32 columns. Neighbouring threads take
// neighbouring rows and compare them with the same eight others, which the cache serves.

#include <contactnet/kernels/cuda/alignment.hpp>
#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

constexpr int state_bits = 5;
constexpr int word_columns = 32;
/// The others that one thread takes, and that one launch does.
constexpr int slice_rows = 32 * pack_width;
constexpr int64_t batch_rows = 64 * slice_rows;
constexpr int weightings = std::tuple_size_v<MatchThresholds>;

/// [words, state_bits, padded_depth]; zero past the last row and the last column.
struct BitPlanes {
  int64_t depth;
  int64_t padded_depth;
  int words;
  uint32_t* bits;

  __device__ uint32_t* plane(int word, int bit) const {
    return bits + (word * state_bits + bit) * padded_depth;
  }
};

struct MostDifferences {
  int columns[weightings];
};

__global__ void split_bits_kernel(int64_t cells, int64_t length, const uint8_t* states,
                                  BitPlanes planes) {
  for (const int64_t cell : thread_items(cells)) {
    const int64_t row = cell % planes.depth;
    const int word = cell / planes.depth;
    const int first = word * word_columns;
    for (int bit = 0; bit < state_bits; ++bit) {
      uint32_t bits = 0;
      for (int k = 0; k < word_columns && first + k < length; ++k) {
        bits |= (states[row * length + first + k] >> bit & 1U) << k;
      }
      planes.plane(word, bit)[row] = bits;
    }
  }
}

/// The columns in which `row` differs from each of the rows from `other` on.
__device__ Pack<int, pack_width> differences(const BitPlanes& planes, int64_t row, int64_t other) {
  using Words = Pack<uint32_t, pack_width>;
  Pack<int, pack_width> counts{};
  for (int word = 0; word < planes.words; ++word) {
    Words differing{};
#pragma unroll
    for (int bit = 0; bit < state_bits; ++bit) {
      const uint32_t own = planes.plane(word, bit)[row];
      const Words others = *reinterpret_cast<const Words*>(planes.plane(word, bit) + other);
      for (int lane = 0; lane < pack_width; ++lane) differing[lane] |= own ^ others[lane];
    }
    for (int lane = 0; lane < pack_width; ++lane) counts[lane] += __popc(differing[lane]);
  }
  return counts;
}

__global__ void count_neighbours_kernel(int64_t tasks, BitPlanes planes, int64_t first_other,
                                        MostDifferences most, int* neighbours) {
  for (const int64_t task : thread_items(tasks)) {
    const int64_t row = task % planes.depth;
    const int64_t first = first_other + task / planes.depth * slice_rows;
    int found[weightings] = {};
    for (int64_t other = first; other < first + slice_rows && other < planes.depth;
         other += pack_width) {
      const auto counts = differences(planes, row, other);
      for (int lane = 0; lane < pack_width; ++lane) {
        const bool real = other + lane < planes.depth;
        for (int t = 0; t < weightings; ++t) found[t] += real && counts[lane] <= most.columns[t];
      }
    }
    for (int t = 0; t < weightings; ++t) {
      if (found[t] > 0) atomicAdd(neighbours + t * planes.depth + row, found[t]);
    }
  }
}

__global__ void reciprocal_kernel(int64_t count, const int* neighbours, float* weights) {
  for (const int64_t index : thread_items(count)) weights[index] = 1.0F / neighbours[index];
}

}  // namespace

void GpuAlignmentKernels::sequence_weights(const Tensor& states, const MatchThresholds& thresholds,
                                           const Tensor& weights, const Observer& observer) {
  const int64_t depth = states.dim(0);
  const int64_t length = states.dim(1);
  const int64_t padded_depth = divide_up(depth, pack_width) * pack_width;
  const int words = divide_up(length, word_columns);
  const Tensor bits = gpu_.zeros_of<uint32_t>(words * state_bits * padded_depth);
  const BitPlanes planes{depth, padded_depth, words, bits.data<uint32_t>()};
  launch(gpu_, split_bits_kernel, words * depth, length, states.data<uint8_t>(), planes);

  MostDifferences most{};
  for (int t = 0; t < weightings; ++t) most.columns[t] = length - thresholds[t];
  const Tensor neighbours = gpu_.zeros_of<int>(weightings * depth);
  for (int64_t first = 0; first < depth; first += batch_rows) {
    const int64_t others = std::min(batch_rows, depth - first);
    launch(gpu_, count_neighbours_kernel, divide_up(others, slice_rows) * depth, planes, first,
           most, neighbours.data<int>());
    gpu_.synchronise();
    observer.report({"sequence weights", first + others, depth});
  }
  launch(gpu_, reciprocal_kernel, weights.size(), neighbours.data<int>(), weights.data());
}

}  // namespace contactnet::cuda
