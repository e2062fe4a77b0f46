// Every row against every other. A state has five bits, so 32 columns are five words, and two rows
// differ where any of the five do: seven instructions compare 32 columns. Neighbouring threads take
// neighbouring rows and compare them with the same eight others, which the cache serves.

#include <contactnet/kernels/cuda/alignment/kernels.hpp>
#include <contactnet/kernels/cuda/alignment/one_hot.cuh>
#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

constexpr int state_bits = 5;
/// One more plane marks the columns that hold a residue.
constexpr int plane_count = state_bits + 1;
constexpr int word_columns = 32;
/// The others that one thread takes, and that one launch does.
constexpr int slice_rows = 8 * pack_width;
constexpr int64_t batch_rows = 256 * slice_rows;

using Words = Pack<uint32_t, pack_width>;

/// [words, plane_count, padded_depth]; zero past the last row and the last column.
struct BitPlanes {
  int64_t depth;
  int64_t padded_depth;
  int words;
  uint32_t* bits;

  __device__ uint32_t* plane(int word, int bit) const {
    return bits + (word * plane_count + bit) * padded_depth;
  }
  __device__ Words of_rows(int word, int bit, int64_t first) const {
    return *reinterpret_cast<const Words*>(plane(word, bit) + first);
  }
};

struct ByMatches {
  static constexpr int weightings = std::tuple_size_v<MatchThresholds>;
  int most_differing[weightings];

  __device__ bool near(int weighting, int differing, int /*occupied*/) const {
    return differing <= most_differing[weighting];
  }
};

struct ByResidues {
  static constexpr int weightings = 1;

  __device__ bool near(int /*weighting*/, int differing, int occupied) const {
    return residue_neighbours(differing, occupied);
  }
};

__global__ void split_bits_kernel(int64_t cells, int64_t length, const uint8_t* columns,
                                  BitPlanes planes) {
  for (const int64_t cell : thread_items(cells)) {
    const int64_t row = cell % planes.padded_depth;
    const int word = cell / planes.padded_depth;
    const int first = word * word_columns;
    uint32_t bits[plane_count] = {};
    for (int k = 0; row < planes.depth && k < word_columns && first + k < length; ++k) {
      const uint32_t state = columns[(first + k) * planes.depth + row];
      for (int bit = 0; bit < state_bits; ++bit) bits[bit] |= (state >> bit & 1U) << k;
      bits[state_bits] |= uint32_t{state != 0} << k;
    }
    for (int bit = 0; bit < plane_count; ++bit) planes.plane(word, bit)[row] = bits[bit];
  }
}

/// In columns, between one row and each of several others.
struct Comparison {
  int differing[pack_width];
  int occupied[pack_width];
};

__device__ inline Comparison compare(const BitPlanes& planes, int64_t row, int64_t first_other) {
  Comparison counts{};
  for (int word = 0; word < planes.words; ++word) {
    Words differing{};
#pragma unroll
    for (int bit = 0; bit < state_bits; ++bit) {
      const uint32_t own = planes.plane(word, bit)[row];
      const Words others = planes.of_rows(word, bit, first_other);
      for (int k = 0; k < pack_width; ++k) differing[k] |= own ^ others[k];
    }
    const uint32_t own = planes.plane(word, state_bits)[row];
    const Words others = planes.of_rows(word, state_bits, first_other);
    for (int k = 0; k < pack_width; ++k) {
      counts.differing[k] += __popc(differing[k]);
      counts.occupied[k] += __popc(own | others[k]);
    }
  }
  return counts;
}

/// Counts the neighbours other than the row itself.
template <typename Rule>
__global__ void count_neighbours_kernel(int64_t tasks, BitPlanes planes, int64_t first_other,
                                        Rule rule, int* neighbours) {
  for (const int64_t task : thread_items(tasks)) {
    const int64_t row = task % planes.depth;
    const int64_t first = first_other + task / planes.depth * slice_rows;
    int found[Rule::weightings] = {};
    for (int64_t other = first; other < first + slice_rows && other < planes.depth;
         other += pack_width) {
      const Comparison counts = compare(planes, row, other);
#pragma unroll
      for (int k = 0; k < pack_width; ++k) {
        const bool real = other + k < planes.depth && other + k != row;
        for (int t = 0; t < Rule::weightings; ++t) {
          found[t] += real && rule.near(t, counts.differing[k], counts.occupied[k]);
        }
      }
    }
    for (int t = 0; t < Rule::weightings; ++t) {
      if (found[t] > 0) atomicAdd(neighbours + t * planes.depth + row, found[t]);
    }
  }
}

__global__ void weights_kernel(int64_t count, const int* neighbours, float* weights) {
  for (const int64_t index : thread_items(count)) weights[index] = 1.0F / (1 + neighbours[index]);
}

template <typename Rule>
void weigh(Gpu& gpu, const Tensor& states, const Rule& rule, const Tensor& weights,
           const Observer& observer) {
  const int64_t depth = states.dim(0);
  const int64_t length = states.dim(1);
  const int64_t padded_depth = round_up(depth, pack_width);
  const int words = divide_up(length, word_columns);
  const Tensor bits = gpu.empty_of<uint32_t>(words * plane_count * padded_depth);
  const BitPlanes planes{depth, padded_depth, words, bits.data<uint32_t>()};
  const Tensor columns = by_columns(gpu, states);
  launch(gpu, split_bits_kernel, words * padded_depth, length, columns.data<uint8_t>(), planes);

  const Tensor neighbours = gpu.zeros_of<int>(Rule::weightings * depth);
  for (int64_t first = 0; first < depth; first += batch_rows) {
    const int64_t others = std::min(batch_rows, depth - first);
    launch(gpu, count_neighbours_kernel<Rule>, divide_up(others, slice_rows) * depth, planes, first,
           rule, neighbours.data<int>());
    gpu.report(observer, {"weighting rows", first + others, depth});
  }
  launch(gpu, weights_kernel, weights.size(), neighbours.data<int>(), weights.data());
}

}  // namespace

void GpuAlignmentKernels::sequence_weights(const Tensor& states, const MatchThresholds& thresholds,
                                           const Tensor& weights, const Observer& observer) {
  ByMatches rule{};
  for (int t = 0; t < rule.weightings; ++t) rule.most_differing[t] = states.dim(1) - thresholds[t];
  weigh(gpu_, states, rule, weights, observer);
}

void GpuAlignmentKernels::residue_weights(const Tensor& states, const Tensor& weights,
                                          const Observer& observer) {
  weigh(gpu_, states, ByResidues{}, weights, observer);
}

}  // namespace contactnet::cuda
