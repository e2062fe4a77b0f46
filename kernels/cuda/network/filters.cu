// Either side of these is read across its rows, but a filter is small enough to stay in the cache.

#include <contactnet/kernels/cuda/network/filters.hpp>

#include <utility>

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/fused_convolution.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

/// An entry of a packed filter.
struct Entry {
  int64_t tap;
  int64_t reads;
  int64_t writes;
};

struct Packing {
  bool tiled;
  int64_t taps;
  /// With their padding.
  int64_t inputs;
  int64_t outputs;

  __device__ Entry entry(int64_t index) const {
    if (!tiled) return {index / inputs % taps, index % inputs, index / inputs / taps};
    const int64_t band = index / (filter_tile * outputs);
    return {band * filter_tile / inputs, band * filter_tile % inputs + index % filter_tile,
            index / filter_tile % outputs};
  }
};

template <typename T>
__global__ void pack_filter_kernel(int64_t count, ConvolutionShape shape, FilterUse use,
                                   Packing packing, const float* weights, T* packed) {
  const bool forward = use == FilterUse::forward;
  for (const int64_t index : thread_items(count)) {
    const Entry entry = packing.entry(index);
    const int64_t tap = forward ? entry.tap : packing.taps - 1 - entry.tap;
    const int64_t input = forward ? entry.reads : entry.writes;
    const int64_t output = forward ? entry.writes : entry.reads;
    const bool real = input < shape.inputs && output < shape.outputs;
    narrow(real ? weights[(tap * shape.inputs + input) * shape.outputs + output] : 0.0F,
           packed[index]);
  }
}

template <typename T>
__global__ void add_filter_kernel(int64_t count, ConvolutionShape shape, int64_t packed_inputs,
                                  const T* packed, float* total) {
  const int64_t taps = shape.height * shape.width;
  for (const int64_t index : thread_items(count)) {
    const int64_t output = index % shape.outputs;
    const int64_t input = index / shape.outputs % shape.inputs;
    const int64_t tap = index / shape.outputs / shape.inputs;
    total[index] += widen(packed[(output * taps + tap) * packed_inputs + input]);
  }
}

}  // namespace

Shape cudnn_filter_shape(const ConvolutionShape& shape) {
  return {round_up(shape.outputs, 8), shape.height, shape.width, round_up(shape.inputs, 8)};
}

Filter pack_filter(Gpu& gpu, const ConvolutionShape& shape, const Tensor& weights, FilterUse use,
                   DType type) {
  Filter filter{shape};
  if (use == FilterUse::input_gradient) std::swap(filter.shape.inputs, filter.shape.outputs);
  const Shape plain = cudnn_filter_shape(filter.shape);
  Packing packing{suits_fused_convolution(filter.shape, type), plain[1] * plain[2], plain[3],
                  plain[0]};
  if (packing.tiled) {
    packing.inputs = round_up(packing.inputs, filter_tile);
    packing.outputs = round_up(packing.outputs, filter_tile);
  }
  filter.packed = gpu.memory().empty({packing.taps * packing.inputs * packing.outputs}, type);
  with_type(type, [&]<typename T>() {
    launch(gpu, pack_filter_kernel<T>, filter.packed.size(), shape, use, packing, weights.data(),
           filter.packed.data<T>());
  });
  return filter;
}

void add_cudnn_filter(Gpu& gpu, const ConvolutionShape& shape, const Tensor& packed,
                      const Tensor& total) {
  with_type(packed.type(), [&]<typename T>() {
    launch(gpu, add_filter_kernel<T>, total.size(), shape, packed.dim(3), packed.data<T>(),
           total.data());
  });
}

}  // namespace contactnet::cuda
