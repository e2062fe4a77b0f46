// The precision matrix. As on the CPU, the states that a column lacks share one variable: only
// their normalised sum meets the other columns, and the rest of the space that they span is an
// eigenspace whose eigenvalue is their variance.

#include <algorithm>
#include <vector>

#include <contactnet/kernels/cuda/alignment/kernels.hpp>
#include <contactnet/kernels/cuda/alignment/one_hot.cuh>
#include <contactnet/kernels/cuda/alignment/spectrum.hpp>
#include <contactnet/kernels/cuda/alignment/tiles.cuh>

namespace contactnet::cuda {
namespace {

/// From a state to its shared variable, or from that to its first state.
struct alignas(8) Link {
  int index;
  /// The root of the number of states that share the variable.
  float root;
};

struct Sharing {
  std::vector<Link> variable_of_state;
  std::vector<Link> state_of_variable;
};

Sharing share_absent_states(std::span<const double> singles) {
  Sharing sharing;
  for (size_t first = 0; first < singles.size(); first += alphabet) {
    const auto column = singles.subspan(first, alphabet);
    const float root = std::sqrt(static_cast<float>(std::count(column.begin(), column.end(), 0.0)));
    int shared = -1;
    for (int state = 0; state < alphabet; ++state) {
      const bool absent = column[state] == 0;
      const int next = static_cast<int>(sharing.state_of_variable.size());
      if (absent && shared < 0) shared = next;
      const Link link{absent ? shared : next, absent ? root : 1};
      sharing.variable_of_state.push_back(link);
      if (link.index == next) sharing.state_of_variable.push_back({int(first + state), link.root});
    }
  }
  return sharing;
}

struct ShiftedCovariance {
  Counts counts;
  Matrix scatter;
  int64_t variables;
  const Link* state_of_variable;

  __device__ float operator()(int64_t row, int64_t column) const {
    if (row >= variables) return row == column ? covariance_shift : 0;
    const Link u = state_of_variable[row];
    const Link v = state_of_variable[column];
    const double first = smoothed_frequency(counts.singles[u.index], counts.total);
    if (row == column) return smoothed_variance(first) + covariance_shift;
    if (u.index / alphabet == v.index / alphabet) return 0;
    const double pair = counts.pair(scatter(u.index, v.index), u.index, v.index);
    return u.root * v.root *
           smoothed_covariance(smoothed_pair_frequency(pair, counts.total), first,
                               smoothed_frequency(counts.singles[v.index], counts.total));
  }
};

/// To [L, L, 21, 21]. `absent` is the precision within the eigenspace of a column's absent states.
__global__ void to_blocks_kernel(int64_t size, int64_t length, SplitMatrix matrix,
                                 const Link* variable_of_state, float absent, float* blocks) {
  for (const int64_t index : thread_items(size)) {
    const int64_t pair = index / block_channels;
    const int a = index % block_channels / alphabet;
    const int b = index % alphabet;
    const Link u = variable_of_state[pair / length * alphabet + a];
    const Link v = variable_of_state[pair % length * alphabet + b];
    const float share = 1 / (u.root * v.root);
    const float projector = u.index == v.index ? (a == b) - share : 0;
    blocks[index] = share * matrix.get(u.index, v.index) + absent * projector;
  }
}

__global__ void block_diagonal_kernel(int64_t order, const float* blocks, float* diagonal) {
  for (const int64_t u : thread_items(order)) {
    const int64_t pair = u / alphabet * (order / alphabet + 1);
    diagonal[u] = blocks[pair * block_channels + u % alphabet * (alphabet + 1)];
  }
}

Tensor shifted_covariance(Gpu& gpu, const OneHotRows& one_hot, const Sharing& sharing,
                          const Observer& observer) {
  const int64_t variables = std::ssize(sharing.state_of_variable);
  const Tensor links = gpu.upload(sharing.state_of_variable);
  const Tensor scatter = one_hot.scatter(observer);
  const int64_t order = round_up(variables, tile_side);
  Tensor matrix = gpu.memory().empty({order, order});
  fill_lower(
      gpu, ShiftedCovariance{one_hot.counts(), Matrix::of(scatter), variables, links.data<Link>()},
      Matrix::of(matrix));
  return matrix;
}

}  // namespace

void GpuAlignmentKernels::precision_matrix(const WeightedRows& rows, const Tensor& precision,
                                           const Observer& observer) {
  const OneHotRows one_hot(gpu_, rows);
  const Sharing sharing = share_absent_states(one_hot.singles());
  const Tensor covariance = shifted_covariance(gpu_, one_hot, sharing, observer);
  const Tensor result = precision_of(gpu_, Matrix::of(covariance), observer);
  const double absent_variance = smoothed_variance(smoothed_frequency(0, one_hot.counts().total));
  const Tensor links = gpu_.upload(sharing.variable_of_state);
  launch(gpu_, to_blocks_kernel, precision.size(), rows.length(), SplitMatrix::of(result),
         links.data<Link>(), static_cast<float>(precision_spectrum(absent_variance)),
         precision.data());
}

void GpuAlignmentKernels::block_diagonal(const Tensor& precision, const Tensor& diagonal) {
  launch(gpu_, block_diagonal_kernel, diagonal.size(), precision.data(), diagonal.data());
}

}  // namespace contactnet::cuda
