// Kernels on pairs of residues. Neighbouring threads take neighbouring channels, and memory
// bandwidth is the limit.

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network.hpp>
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

/// A residue's first C channels sum its row of the pairs, and the others its column.
template <typename T>
__global__ void outer_sum_gradient_kernel(int64_t count, PairLayout layout, const T* gradient,
                                          T* result) {
  const auto [length, channels] = layout;
  for (const int64_t index : thread_items(count)) {
    const int64_t channel = index % channels;
    const bool by_row = index / channels % 2 == 0;
    const int64_t residue = index / (2 * channels) % length;
    const int64_t image = index / (2 * channels) / length;
    const PairPosition start{image, by_row ? residue : 0, by_row ? 0 : residue, channel};
    const int64_t stride = by_row ? channels : length * channels;
    store(strided_sum<1>(gradient + layout.index(start), stride, length), result + index);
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
    launch(gpu_, outer_sum_gradient_kernel<T>, result.size(), layout, output_gradient.data<T>(),
           result.data<T>());
  });
}

void GpuLayout::symmetrise(const Tensor& input, const Tensor& output) {
  const PairLayout layout{input.dim(2), input.dim(3)};
  with_packs(input.type(), layout.channels, {input, output}, [&]<typename T, int N>() {
    launch(gpu_, symmetrise_kernel<T, N>, input.size() / N, layout, input.data<T>(),
           output.data<T>());
  });
}

}  // namespace contactnet::cuda
