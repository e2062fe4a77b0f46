// Weights run along their outputs, and packed filters along their inputs. A block turns one tile of
// a tap in shared memory, so that it reads and writes along rows.

#include <contactnet/kernels/cuda/network/filters.hpp>

#include <utility>

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/fused_convolution.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

static_assert(filter_tile * filter_tile == block_threads);

struct Packing {
  bool tiled;
  int64_t taps;
  /// With their padding.
  int64_t inputs;
  int64_t outputs;

  __device__ int64_t index(int64_t tap, int64_t input, int64_t output) const {
    if (!tiled) return (output * taps + tap) * inputs + input;
    const int64_t within = input % filter_tile;
    return (tap * inputs + input - within) * outputs + output * filter_tile + within;
  }
};

/// A thread's place, in a grid of (tiles of the weights' inputs, tiles of their outputs, taps).
struct Place {
  int fast = static_cast<int>(threadIdx.x % filter_tile);
  int slow = static_cast<int>(threadIdx.x / filter_tile);
  int64_t first_input = int64_t{blockIdx.x} * filter_tile;
  int64_t first_output = int64_t{blockIdx.y} * filter_tile;
  int64_t tap = blockIdx.z;

  /// The thread's weight; -1 in the padding.
  __device__ int64_t weight(const ConvolutionShape& shape) const {
    const int64_t input = first_input + slow;
    const int64_t output = first_output + fast;
    const bool real = input < shape.inputs && output < shape.outputs;
    return real ? (tap * shape.inputs + input) * shape.outputs + output : -1;
  }
};

dim3 grid_for(const ConvolutionShape& shape) {
  return dim3(divide_up(shape.inputs, filter_tile), divide_up(shape.outputs, filter_tile),
              shape.height * shape.width);
}

template <typename T>
__global__ void pack_filter_kernel(ConvolutionShape shape, FilterUse use, Packing packing,
                                   const float* weights, T* packed) {
  __shared__ float tile[filter_tile][filter_tile + 1];
  const Place place;
  const int64_t weight = place.weight(shape);
  tile[place.slow][place.fast] = weight < 0 ? 0.0F : weights[weight];
  __syncthreads();
  const bool forward = use == FilterUse::forward;
  const int64_t tap = forward ? place.tap : packing.taps - 1 - place.tap;
  const int64_t input = (forward ? place.first_input : place.first_output) + place.fast;
  const int64_t output = (forward ? place.first_output : place.first_input) + place.slow;
  if (input >= packing.inputs || output >= packing.outputs) return;
  narrow(forward ? tile[place.fast][place.slow] : tile[place.slow][place.fast],
         packed[packing.index(tap, input, output)]);
}

template <typename T>
__global__ void add_filter_kernel(ConvolutionShape shape, Packing packing, const T* packed,
                                  float* total) {
  __shared__ float tile[filter_tile][filter_tile + 1];
  const Place place;
  const int64_t input = place.first_input + place.fast;
  const int64_t output = place.first_output + place.slow;
  if (input < shape.inputs && output < shape.outputs)
    tile[place.fast][place.slow] = widen(packed[packing.index(place.tap, input, output)]);
  __syncthreads();
  const int64_t weight = place.weight(shape);
  if (weight >= 0) total[weight] += tile[place.slow][place.fast];
}

Packing cudnn_packing(const ConvolutionShape& shape) {
  const Shape plain = cudnn_filter_shape(shape);
  return {false, plain[1] * plain[2], plain[3], plain[0]};
}

}  // namespace

Shape cudnn_filter_shape(const ConvolutionShape& shape) {
  return {round_up(shape.outputs, 8), shape.height, shape.width, round_up(shape.inputs, 8)};
}

Filter pack_filter(Gpu& gpu, const ConvolutionShape& shape, const Tensor& weights, FilterUse use,
                   DType type) {
  Filter filter{shape};
  if (use == FilterUse::input_gradient) std::swap(filter.shape.inputs, filter.shape.outputs);
  Packing packing = cudnn_packing(filter.shape);
  packing.tiled = suits_fused_convolution(filter.shape, type);
  if (packing.tiled) {
    packing.inputs = round_up(packing.inputs, filter_tile);
    packing.outputs = round_up(packing.outputs, filter_tile);
  }
  filter.packed = gpu.memory().empty({packing.taps * packing.inputs * packing.outputs}, type);
  with_type(type, [&]<typename T>() {
    launch_grid(gpu, grid_for(shape), dim3(block_threads), pack_filter_kernel<T>, shape, use,
                packing, weights.data(), filter.packed.data<T>());
  });
  return filter;
}

void add_cudnn_filter(Gpu& gpu, const ConvolutionShape& shape, const Tensor& packed,
                      const Tensor& total) {
  with_type(packed.type(), [&]<typename T>() {
    launch_grid(gpu, grid_for(shape), dim3(block_threads), add_filter_kernel<T>, shape,
                cudnn_packing(shape), packed.data<T>(), total.data());
  });
}

}  // namespace contactnet::cuda
