// Kernels that move values: between channels, between images, and to and from cuDNN's filters.

#include <numeric>

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network.hpp>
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

template <typename T>
__global__ void transpose_kernel(int64_t count, int64_t rows, int64_t columns, const T* input,
                                 T* output) {
  for (const int64_t index : thread_items(count)) {
    const int64_t within = index % (rows * columns);
    output[index] = input[index - within + within % rows * columns + within / rows];
  }
}

template <typename T>
__global__ void pack_filter_kernel(int64_t count, ConvolutionShape shape, FilterUse use,
                                   int64_t packed_inputs, const float* weights, T* packed) {
  const int64_t taps = shape.height * shape.width;
  for (const int64_t index : thread_items(count)) {
    const int64_t reads = index % packed_inputs;
    const int64_t packed_tap = index / packed_inputs % taps;
    const int64_t writes = index / packed_inputs / taps;
    const bool forward = use == FilterUse::forward;
    const int64_t tap = forward ? packed_tap : taps - 1 - packed_tap;
    const int64_t input = forward ? reads : writes;
    const int64_t output = forward ? writes : reads;
    const bool real = input < shape.inputs && output < shape.outputs;
    narrow(real ? weights[(tap * shape.inputs + input) * shape.outputs + output] : 0.0F,
           packed[index]);
  }
}

template <typename T>
__global__ void add_packed_filter_kernel(int64_t count, ConvolutionShape shape,
                                         int64_t packed_inputs, const T* packed, float* total) {
  const int64_t taps = shape.height * shape.width;
  for (const int64_t index : thread_items(count)) {
    const int64_t output = index % shape.outputs;
    const int64_t input = index / shape.outputs % shape.inputs;
    const int64_t tap = index / shape.outputs / shape.inputs;
    total[index] += widen(packed[(output * taps + tap) * packed_inputs + input]);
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
  with_type(input.type(), [&]<typename T>() {
    launch(gpu_, transpose_kernel<T>, input.size(), input.dim(1), input.dim(2), input.data<T>(),
           output.data<T>());
  });
}

void GpuConvolution::pack_filter(const ConvolutionShape& shape, const Tensor& weights,
                                 FilterUse use, const Tensor& packed) {
  with_type(packed.type(), [&]<typename T>() {
    launch(gpu_, pack_filter_kernel<T>, packed.size(), shape, use, packed.dim(3), weights.data(),
           packed.data<T>());
  });
}

void GpuConvolution::add_packed_filter(const ConvolutionShape& shape, const Tensor& packed,
                                       const Tensor& total) {
  with_type(packed.type(), [&]<typename T>() {
    launch(gpu_, add_packed_filter_kernel<T>, total.size(), shape, packed.dim(3), packed.data<T>(),
           total.data());
  });
}

}  // namespace contactnet::cuda
