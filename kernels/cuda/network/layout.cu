// Kernels that move values: between channels, between images, and between axes.

#include <numeric>

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/kernels.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

template <typename T, int N>
__global__ void copy_channels_kernel(int64_t packs, int64_t count, int64_t image_pixels,
                                     int64_t times, const T* source, int64_t source_channels,
                                     T* target, int64_t target_channels) {
  for (const int64_t pack : thread_items(packs)) {
    const int64_t pixel = pack * N / count;
    const int64_t channel = pack * N - pixel * count;
    const int64_t source_pixel =
        times == 1 ? pixel : pixel / image_pixels / times * image_pixels + pixel % image_pixels;
    store(load<N>(source + source_pixel * source_channels + channel),
          target + pixel * target_channels + channel);
  }
}

template <typename T, int N>
__global__ void sum_repeats_kernel(int64_t packs, int64_t image_size, int64_t times, const T* input,
                                   T* output) {
  for (const int64_t pack : thread_items(packs)) {
    const int64_t index = pack * N;
    const T* first = input + index / image_size * times * image_size + index % image_size;
    store(strided_sum<N>(first, image_size, times), output + index);
  }
}

/// A block takes tiles of 32 x 32 through shared memory, so that it reads and writes along rows.
template <typename T>
__global__ void transpose_kernel(int64_t tiles, int64_t rows, int64_t columns, const T* input,
                                 T* output) {
  constexpr int side = warp_threads;
  __shared__ float tile[side][side + 1];
  const int64_t down = (rows + side - 1) / side;
  const int64_t across = (columns + side - 1) / side;
  for (const int64_t number : Strided{blockIdx.x, gridDim.x, tiles}) {
    const int64_t start = number / (down * across) * rows * columns;
    const int64_t top = number / across % down * side;
    const int64_t left = number % across * side;
    const Strided lines{threadIdx.x / side, block_warps, side};
    for (const int64_t k : lines) {
      if (top + k >= rows || left + own_lane() >= columns) break;
      tile[k][own_lane()] = widen(input[start + (top + k) * columns + left + own_lane()]);
    }
    __syncthreads();
    for (const int64_t k : lines) {
      if (left + k >= columns || top + own_lane() >= rows) break;
      narrow(tile[own_lane()][k], output[start + (left + k) * rows + top + own_lane()]);
    }
    __syncthreads();
  }
}

}  // namespace

void GpuLayout::copy_channels(const Tensor& source, int64_t source_first, const Tensor& target,
                              int64_t target_first, int64_t count) {
  const int64_t pixels = target.size() / target.dim(-1);
  const int64_t run = std::gcd(std::gcd(count, std::gcd(source_first, target_first)),
                               std::gcd(source.dim(-1), target.dim(-1)));
  with_packs(source.type(), run, {source, target}, [&]<typename T, int N>() {
    launch(gpu_, copy_channels_kernel<T, N>, pixels * count / N, count, pixels / target.dim(0),
           target.dim(0) / source.dim(0), source.data<T>() + source_first, source.dim(-1),
           target.data<T>() + target_first, target.dim(-1));
  });
}

void GpuLayout::sum_repeats(const Tensor& input, const Tensor& output) {
  const int64_t times = input.dim(0) / output.dim(0);
  const int64_t image_size = input.size() / input.dim(0);
  with_packs(input.type(), image_size, {input, output}, [&]<typename T, int N>() {
    launch(gpu_, sum_repeats_kernel<T, N>, output.size() / N, image_size, times, input.data<T>(),
           output.data<T>());
  });
}

void GpuLayout::transpose(const Tensor& input, const Tensor& output) {
  const int64_t tiles =
      input.dim(0) * divide_up(input.dim(1), warp_threads) * divide_up(input.dim(2), warp_threads);
  if (tiles == 0) return;
  with_type(input.type(), [&]<typename T>() {
    launch_grid(gpu_, dim3(std::min(tiles, full_grid(gpu_))), dim3(block_threads),
                transpose_kernel<T>, tiles, input.dim(1), input.dim(2), input.data<T>(),
                output.data<T>());
  });
}

}  // namespace contactnet::cuda
