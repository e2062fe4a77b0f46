// The images' rows are seen as one long line, with a gap of zeros after each as wide as the filter
// reaches. A block takes 128 positions of that line and up to 64 outputs. For each row of the
// filter and each 64 inputs it stages the pixels in shared memory, where the row's taps are shifts
// of one address. Weights come through the cache. Loading fragments is what limits it.

#include <contactnet/kernels/cuda/network/fused_convolution.hpp>

#include <mma.h>

#include <climits>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/finish.cuh>

namespace contactnet::cuda {
namespace {

namespace wmma = nvcuda::wmma;

constexpr int tile = filter_tile;
constexpr int warps = 4;
constexpr int threads = warps * warp_threads;
constexpr int warp_tiles = 2;
constexpr int block_positions = warps * warp_tiles * tile;
constexpr int most_reach = 32;
constexpr int most_staged = block_positions + 2 * most_reach;
/// Of the inputs that are staged at once, and of a block's outputs.
constexpr int channel_tiles = 4;
constexpr int group_channels = channel_tiles * tile;

using Sums = wmma::fragment<wmma::accumulator, tile, tile, tile, float>;

struct Geometry {
  int height;
  int width;
  int reach;
  int positions;
  int inputs;
  int input_tiles;
  int output_tiles;
  /// Whether the input can be read in whole packs.
  bool packed;
  ConvolutionShape filter;
};

/// What a position of the line stands for. In a gap, the pixel is -1.
struct Place {
  int pixel;
  int row;
};

__device__ inline Place place_of(const Geometry& g, int position) {
  const int line = position / (g.width + g.reach);
  const int column = position - line * (g.width + g.reach);
  const bool real = position >= 0 && position < g.positions && column < g.width;
  return {real ? line * g.width + column : -1, line % g.height};
}

/// The extra position, and the four extra sums, spread a warp's accesses over the banks.
template <typename T>
using StagedPixels = T[channel_tiles][most_staged + 1][tile];
using StagedSums = float[tile][group_channels + 4];

/// Eight threads take a pixel's channels from `first_input` on, `down` rows from each place.
template <typename T>
__device__ void stage(const Geometry& g, const Place* places, const T* input, int down,
                      int first_input, StagedPixels<T>& staged) {
  constexpr int packs = group_channels / pack_width;
  const int channel = threadIdx.x % packs * pack_width;
  const int left = g.inputs - first_input - channel;
  if (first_input + channel >= g.input_tiles * tile) return;
  for (int at = threadIdx.x / packs; at < block_positions + 2 * g.reach; at += threads / packs) {
    const Place place = places[at];
    Pack<T, pack_width> values{};
    if (place.pixel >= 0 && place.row + down >= 0 && place.row + down < g.height && left > 0) {
      const T* source =
          input + int64_t{place.pixel + down * g.width} * g.inputs + first_input + channel;
      if (g.packed) {
        values = *reinterpret_cast<const Pack<T, pack_width>*>(source);
      } else {
#pragma unroll
        for (int k = 0; k < pack_width; ++k) {
          if (k < left) values[k] = source[k];
        }
      }
    }
    *reinterpret_cast<Pack<T, pack_width>*>(&staged[channel / tile][at][channel % tile]) = values;
  }
}

/// Adds the products of one tile of inputs, at one tap.
template <typename T>
__device__ void accumulate(const T* pixels, const T* weights, int output_tiles,
                           Sums (&sums)[warp_tiles][channel_tiles]) {
  wmma::fragment<wmma::matrix_a, tile, tile, tile, T, wmma::row_major> left[warp_tiles];
  wmma::fragment<wmma::matrix_b, tile, tile, tile, T, wmma::col_major> right;
#pragma unroll
  for (int m = 0; m < warp_tiles; ++m)
    wmma::load_matrix_sync(left[m], pixels + m * tile * tile, tile);
#pragma unroll
  for (int n = 0; n < channel_tiles; ++n) {
    if (n >= output_tiles) break;
    wmma::load_matrix_sync(right, weights + n * tile * tile, tile);
#pragma unroll
    for (int m = 0; m < warp_tiles; ++m) wmma::mma_sync(sums[m][n], left[m], right, sums[m][n]);
  }
}

/// A warp finishes a tile of positions.
template <typename T, int N>
__device__ void write_tile(const StagedSums& sums, const Place* places, const Finish<T>& finish) {
  const int first_output = blockIdx.y * group_channels;
  const int left = finish.channels() - first_output;
  const int packs = (left < group_channels ? left : group_channels) / N;
  for (int item = own_lane(); item < tile * packs; item += warp_threads) {
    const int at = item / packs;
    const int channel = (item - at * packs) * N;
    if (places[at].pixel < 0) continue;
    auto x = load<N>(&sums[at][channel]);
    for (int lane = 0; lane < N; ++lane) x[lane] = in_range_of<T>(x[lane]);
    finish.write(x, places[at].pixel, first_output + channel);
  }
}

template <typename T, int N>
__global__ void __launch_bounds__(threads)
    fused_convolution_kernel(Geometry g, const T* input, const T* filter, Finish<T> finish) {
  static_assert(sizeof(StagedPixels<T>) >= warps * sizeof(StagedSums));
  struct alignas(128) Room {
    unsigned char bytes[sizeof(StagedPixels<T>)];
  };
  __shared__ Room room;
  __shared__ Place places[most_staged];
  auto& staged = reinterpret_cast<StagedPixels<T>&>(room);
  for (int at = threadIdx.x; at < most_staged; at += threads) {
    places[at] = place_of(g, static_cast<int>(blockIdx.x) * block_positions - g.reach + at);
  }

  const int warp = threadIdx.x / warp_threads;
  const int first_position = warp * warp_tiles * tile;
  const int first_output_tile = blockIdx.y * channel_tiles;
  const int output_tiles = g.output_tiles - first_output_tile;
  Sums sums[warp_tiles][channel_tiles];
#pragma unroll
  for (int k = 0; k < warp_tiles * channel_tiles; ++k) {
    wmma::fill_fragment(sums[k / channel_tiles][k % channel_tiles], 0.0F);
  }
  for (int row = 0; row < g.filter.height; ++row) {
    for (int first = 0; first < g.input_tiles; first += channel_tiles) {
      __syncthreads();
      stage(g, places, input, (row - g.filter.height / 2) * g.filter.dilation, first * tile,
            staged);
      __syncthreads();
      for (int column = 0; column < g.filter.width; ++column) {
        const int tap = row * g.filter.width + column;
        for (int k = 0; k < channel_tiles && first + k < g.input_tiles; ++k) {
          const int64_t weights =
              int64_t{tap * g.input_tiles + first + k} * g.output_tiles + first_output_tile;
          accumulate(staged[k][first_position + column * g.filter.dilation],
                     filter + weights * tile * tile, output_tiles, sums);
        }
      }
    }
  }

  __syncthreads();
  StagedSums& own = reinterpret_cast<StagedSums*>(&room)[warp];
#pragma unroll
  for (int m = 0; m < warp_tiles; ++m) {
#pragma unroll
    for (int n = 0; n < channel_tiles; ++n) {
      if (n >= output_tiles) break;
      wmma::store_matrix_sync(&own[0][n * tile], sums[m][n], sizeof own[0] / sizeof(float),
                              wmma::mem_row_major);
    }
    __syncwarp();
    write_tile<T, N>(own, places + g.reach + first_position + m * tile, finish);
    __syncwarp();
  }
}

int reach_of(const ConvolutionShape& shape) {
  return shape.width / 2 * shape.dilation;
}

}  // namespace

bool suits_fused_convolution(const ConvolutionShape& shape, DType type) {
  constexpr int64_t most_weights = 3 * 3 * 64 * 64;
  const bool light = shape.height == 1 || element_count(shape.weights()) <= most_weights;
  return is_half(type) && light && reach_of(shape) <= most_reach;
}

void fused_convolution(Gpu& gpu, const Tensor& input, const Filter& filter,
                       const Epilogue& epilogue, const Tensor& result) {
  const ConvolutionShape& shape = filter.shape;
  const int64_t positions = input.dim(0) * input.dim(1) * (input.dim(2) + reach_of(shape));
  if (positions > INT_MAX - 2 * most_staged) throw Error("an image has too many pixels for a GPU");
  const Geometry geometry{.height = static_cast<int>(input.dim(1)),
                          .width = static_cast<int>(input.dim(2)),
                          .reach = reach_of(shape),
                          .positions = static_cast<int>(positions),
                          .inputs = static_cast<int>(shape.inputs),
                          .input_tiles = static_cast<int>(divide_up(shape.inputs, tile)),
                          .output_tiles = static_cast<int>(divide_up(shape.outputs, tile)),
                          .packed = holds_packs(shape.inputs, {input}),
                          .filter = shape};
  const dim3 grid(divide_up(positions, block_positions), divide_up(shape.outputs, group_channels));
  with_packs(input.type(), shape.outputs,
             {result, epilogue.bias, epilogue.shortcut, epilogue.scale, epilogue.shift},
             [&]<typename T, int N>() {
               if constexpr (sizeof(T) == 2) {
                 launch_grid(gpu, grid, dim3(threads), fused_convolution_kernel<T, N>, geometry,
                             input.data<T>(), filter.packed.data<T>(),
                             Finish<T>(epilogue, shape, result));
               }
             });
}

}  // namespace contactnet::cuda
