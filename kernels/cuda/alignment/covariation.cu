// Covariation with gaps as missing data. U'U, its inverse and the overlaps are products on tensor
// cores; a warp then reduces each block of the inverse.

#include <numeric>
#include <vector>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cuda/alignment/block_norms.cuh>
#include <contactnet/kernels/cuda/alignment/inverse.hpp>
#include <contactnet/kernels/cuda/alignment/kernels.hpp>
#include <contactnet/kernels/cuda/alignment/one_hot.cuh>
#include <contactnet/kernels/cuda/alignment/tiles.cuh>

namespace contactnet::cuda {
namespace {

constexpr int most_axes = 8;

/// One column of U, which is sqrt(weight) * (hit or miss), or zero at a gap.
struct alignas(16) Term {
  int column;
  int state;
  float hit;
  float miss;
};

struct Terms {
  std::vector<Term> all;
  /// Where each column's terms begin, and then their count.
  std::vector<int> starts{0};

  explicit Terms(std::span<const double> singles) {
    for (int column = 0; column < std::ssize(singles) / alphabet; ++column) {
      const auto counts = singles.subspan(column * alphabet, alphabet);
      const double present = std::accumulate(counts.begin() + 1, counts.end(), 0.0);
      for (int state = 1; state < alphabet; ++state) {
        if (counts[state] <= rarest_residue * present) continue;
        const double scale = covariation_scale(present);
        const double frequency = counts[state] / present;
        all.push_back({column, state, float(scale * (1 - frequency)), float(-scale * frequency)});
      }
      starts.push_back(static_cast<int>(all.size()));
    }
  }
};

/// Writes U' for the chunk, padded with zeros.
__global__ void factor_kernel(int64_t size, RowChunk chunk, const Term* terms, int64_t count,
                              SplitMatrix factor) {
  for (const int64_t index : thread_items(size)) {
    const int64_t u = index / factor.columns;
    const int64_t row = index - u * factor.columns;
    const Term term = u < count ? terms[u] : Term{};
    const int state = chunk.state(row, term.column);
    const float entry = state == term.state ? term.hit : term.miss;
    factor.set(u, row, state == 0 ? 0 : sqrtf(chunk.weight(row)) * entry);
  }
}

/// Writes 1, and the row's weight, where there is a residue.
__global__ void presence_kernel(int64_t size, RowChunk chunk, SplitMatrix plain,
                                SplitMatrix weighted) {
  for (const int64_t index : thread_items(size)) {
    const int64_t column = index / plain.columns;
    const int64_t row = index - column * plain.columns;
    const bool present = chunk.state(row, column) != 0;
    plain.set(column, row, present);
    weighted.set(column, row, present * chunk.weight(row));
  }
}

struct Identity {
  __device__ float operator()(int64_t u, int64_t v) const { return u == v; }
};

struct Reduction {
  int length;
  Matrix inverse;
  const Term* terms;
  const int* starts;
  const float* axes;
  int axis_count;

  __device__ const float* axes_of(int term) const {
    return axes + (terms[term].state - 1) * axis_count;
  }
};

/// A lane takes one of j's terms down the block's rows, and then the warp sums across them. The
/// overlap's lower triangle is mirrored on the way.
__global__ void reduce_blocks_kernel(int64_t pairs, Reduction r, float* norms, float* components,
                                     float* overlap) {
  __shared__ float all_partials[block_warps][most_axes][warp_threads + 1];
  auto& partials = all_partials[threadIdx.x / warp_threads];
  const int channels = r.axis_count * r.axis_count;
  for (const int64_t pair : warp_items(pairs)) {
    const int i = pair / r.length;
    const int j = pair % r.length;
    if (j > i) continue;
    const int first = r.starts[j];
    const int width = i == j ? 0 : r.starts[j + 1] - first;
    float sums[most_axes] = {};
    float squares = 0;
    for (int u = r.starts[i]; u < r.starts[i + 1] && own_lane() < width; ++u) {
      const float entry = -r.inverse(u, first + own_lane());
      squares += entry * entry;
#pragma unroll
      for (int k = 0; k < most_axes; ++k) sums[k] += k < r.axis_count ? entry * r.axes_of(u)[k] : 0;
    }
#pragma unroll
    for (int k = 0; k < most_axes; ++k) partials[k][own_lane()] = sums[k];
    __syncwarp();
    const int64_t mirror = int64_t{j} * r.length + i;
    for (const int channel : lane_items(channels)) {
      const int k = channel / r.axis_count;
      const int l = channel % r.axis_count;
      float sum = 0;
      for (int t = 0; t < width; ++t) sum += partials[k][t] * r.axes_of(first + t)[l];
      components[pair * channels + channel] = sum;
      components[mirror * channels + l * r.axis_count + k] = sum;
    }
    __syncwarp();
    set_pair(norms, r.length, i, j, sqrtf(warp_sum(squares)));
    if (own_lane() == 0) overlap[mirror] = overlap[pair];
  }
}

void add_overlap(Gpu& gpu, const RowChunk& chunk, const Matrix& overlap, float kept) {
  const Tensor plain = split_storage(gpu, Halves::one, overlap.rows, chunk.padded_rows());
  const Tensor weighted = split_storage(gpu, Halves::two, overlap.rows, chunk.padded_rows());
  launch(gpu, presence_kernel, plain.size(), chunk, SplitMatrix::of(plain),
         SplitMatrix::of(weighted));
  multiply_lower(gpu, SplitMatrix::of(weighted), SplitMatrix::of(plain), overlap, {.kept = kept});
}

}  // namespace

void GpuAlignmentKernels::covariation(const WeightedRows& rows, const Tensor& axes,
                                      const Covariation& result, const Observer& observer) {
  if (axes.dim(1) > most_axes) throw Error("a GPU reduces a block to at most 8 axes");
  const OneHotRows one_hot(gpu_, rows);
  const Terms terms(one_hot.singles());
  const Tensor all_terms = gpu_.upload(terms.all);
  const int64_t count = std::ssize(terms.all);
  const int64_t order = round_up(std::max<int64_t>(count, 1), tile_side);
  const Tensor storage = gpu_.memory().empty({order, order});
  const Matrix matrix = Matrix::of(storage);
  fill_lower(gpu_, Identity{}, matrix);
  for (int64_t first = 0; first < rows.depth(); first += one_hot_chunk) {
    const RowChunk chunk = one_hot.chunk(first);
    const Tensor halves = split_storage(gpu_, Halves::two, order, chunk.padded_rows());
    const SplitMatrix factor = SplitMatrix::of(halves);
    launch(gpu_, factor_kernel, order * factor.columns, chunk, all_terms.data<Term>(), count,
           factor);
    multiply_lower(gpu_, factor, factor, matrix, {.kept = 1});
    add_overlap(gpu_, chunk, Matrix::of(result.overlap), first == 0 ? 0 : 1);
    gpu_.report(observer, {"counting pairs", first + chunk.rows, rows.depth()});
  }
  invert_lower(gpu_, matrix);

  const Tensor starts = gpu_.upload(terms.starts);
  const Tensor table = gpu_.memory().to_device(axes);
  const Reduction reduction{static_cast<int>(rows.length()),
                            matrix,
                            all_terms.data<Term>(),
                            starts.data<int>(),
                            table.data(),
                            static_cast<int>(axes.dim(1))};
  launch_warps(gpu_, reduce_blocks_kernel, result.norms.size(), reduction, result.norms.data(),
               result.components.data(), result.overlap.data());
}

}  // namespace contactnet::cuda
