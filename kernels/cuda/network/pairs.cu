// Kernels on pairs of residues. Neighbouring threads take neighbouring channels, and memory
// bandwidth is the limit.

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/kernels.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

struct PairPosition {
  int64_t image;
  int64_t i;
  int64_t j;
  int64_t channel;
};

/// The layout [N, L, L, C].
struct PairLayout {
  int64_t length;
  int64_t channels;

  __device__ PairPosition position(int64_t index) const {
    const int64_t pixel = index / channels;
    const int64_t row = pixel / length;
    return {row / length, row % length, pixel % length, index % channels};
  }
  __device__ int64_t index(const PairPosition& at) const {
    return ((at.image * length + at.i) * length + at.j) * channels + at.channel;
  }
};

template <typename T, int N>
__global__ void outer_sum_kernel(int64_t packs, PairLayout layout, const T* input, T* output) {
  const int64_t stride = 2 * layout.channels;
  for (const int64_t pack : thread_items(packs)) {
    const PairPosition at = layout.position(pack * N);
    const T* sequence = input + at.image * layout.length * stride + at.channel;
    auto sum = load<N>(sequence + at.i * stride);
    add(sum, load<N>(sequence + at.j * stride + layout.channels));
    store(sum, output + pack * N);
  }
}

/// A residue's first C channels sum its row of the pairs, and the others its column. The grid is
/// (images * residues * 2, groups of 32 channels), and a block's warps share out the terms.
template <typename T>
__global__ void outer_sum_gradient_kernel(PairLayout layout, const T* gradient, T* result) {
  __shared__ float partial[block_warps][warp_threads];
  const auto [length, channels] = layout;
  const int warp = threadIdx.x / warp_threads;
  const int64_t channel = blockIdx.y * warp_threads + own_lane();
  const bool by_row = blockIdx.x % 2 == 0;
  const int64_t residue = blockIdx.x / 2 % length;
  const int64_t image = blockIdx.x / 2 / length;
  float sum = 0;
  for (const int64_t k : Strided{warp, block_warps, channel < channels ? length : 0}) {
    sum +=
        widen(gradient[layout.index({image, by_row ? residue : k, by_row ? k : residue, channel})]);
  }
  partial[warp][own_lane()] = sum;
  __syncthreads();
  if (warp != 0 || channel >= channels) return;
  for (int other = 1; other < block_warps; ++other) sum += partial[other][own_lane()];
  narrow(sum, result[blockIdx.x * channels + channel]);
}

/// For pixels of one channel, whose mirror images must come through shared memory to be read along
/// rows. The grid is (tiles across, tiles down, images).
template <typename T>
__global__ void symmetrise_maps_kernel(int64_t length, const T* input, T* output) {
  constexpr int side = warp_threads;
  __shared__ float mirrored[side][side + 1];
  const int64_t start = blockIdx.z * length * length;
  const int64_t top = blockIdx.y * side;
  const int64_t left = blockIdx.x * side;
  const Strided lines{threadIdx.x / side, block_warps, side};
  for (const int64_t k : lines) {
    if (left + k >= length || top + own_lane() >= length) break;
    mirrored[own_lane()][k] = widen(input[start + (left + k) * length + top + own_lane()]);
  }
  __syncthreads();
  for (const int64_t k : lines) {
    if (top + k >= length || left + own_lane() >= length) break;
    const int64_t at = start + (top + k) * length + left + own_lane();
    narrow((widen(input[at]) + mirrored[k][own_lane()]) / 2, output[at]);
  }
}

template <typename T, int N>
__global__ void symmetrise_kernel(int64_t packs, PairLayout layout, const T* input, T* output) {
  for (const int64_t pack : thread_items(packs)) {
    const PairPosition at = layout.position(pack * N);
    auto mean = load<N>(input + pack * N);
    add(mean, load<N>(input + layout.index({at.image, at.j, at.i, at.channel})));
    for (int lane = 0; lane < N; ++lane) mean[lane] /= 2;
    store(mean, output + pack * N);
  }
}

}  // namespace

void GpuLayout::outer_sum(const Tensor& input, const Tensor& output) {
  const PairLayout layout{input.dim(2), input.dim(3) / 2};
  with_packs(input.type(), layout.channels, {input, output}, [&]<typename T, int N>() {
    launch(gpu_, outer_sum_kernel<T, N>, output.size() / N, layout, input.data<T>(),
           output.data<T>());
  });
}

void GpuLayout::outer_sum_gradient(const Tensor& output_gradient, const Tensor& result) {
  const PairLayout layout{output_gradient.dim(2), output_gradient.dim(3)};
  with_type(result.type(), [&]<typename T>() {
    const dim3 grid(result.size() / layout.channels, divide_up(layout.channels, warp_threads));
    launch_grid(gpu_, grid, dim3(block_threads), outer_sum_gradient_kernel<T>, layout,
                output_gradient.data<T>(), result.data<T>());
  });
}

void GpuLayout::symmetrise(const Tensor& input, const Tensor& output) {
  const PairLayout layout{input.dim(2), input.dim(3)};
  with_packs(input.type(), layout.channels, {input, output}, [&]<typename T, int N>() {
    if (layout.channels == 1) {
      const int64_t tiles = divide_up(layout.length, warp_threads);
      return launch_grid(gpu_, dim3(tiles, tiles, input.dim(0)), dim3(block_threads),
                         symmetrise_maps_kernel<T>, layout.length, input.data<T>(),
                         output.data<T>());
    }
    launch(gpu_, symmetrise_kernel<T, N>, input.size() / N, layout, input.data<T>(),
           output.data<T>());
  });
}

}  // namespace contactnet::cuda
