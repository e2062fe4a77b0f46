// Sums over pixels for each channel: a bias's gradient, and a normalisation's moments and gradient.
// Threads sum a few pixels each in float, a block adds those up in shared memory, and blocks add
// to totals in double. Each activation is read once, so memory bandwidth is the limit.

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/kernels.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

/// Activations seen as [groups, pixels, channels].
struct Grouping {
  int64_t groups;
  int64_t pixels;
  int64_t channels;
};

Grouping group(const Tensor& input, int64_t groups) {
  return {groups, input.size() / input.dim(-1) / groups, input.dim(-1)};
}

/// With d = x - centre, the two sums are of d and d * d if `weights` is null, and otherwise of
/// weights and weights * d. The centre is `means`, [groups, channels], or else the group's first
/// pixel, which keeps a variance from being lost beside a large mean.
///
/// A block is (packs of channels, pixels), and the grid (pixels, packs of channels, groups).
template <typename T, int N>
__global__ void sum_pairs_kernel(Grouping shape, const T* input, const float* means,
                                 const T* weights, double* sums) {
  __shared__ float partial[block_threads * N * 2];
  const int64_t first_channel = int64_t{blockIdx.y} * blockDim.x * N;
  const int64_t channel = first_channel + threadIdx.x * N;
  const int64_t start = blockIdx.z * shape.pixels * shape.channels + channel;

  Pack<float, N> first{};
  Pack<float, N> second{};
  if (channel < shape.channels) {
    const auto centre = means == nullptr ? load<N>(input + start)
                                         : load<N>(means + blockIdx.z * shape.channels + channel);
    const Strided pixels{int64_t{blockIdx.x} * blockDim.y + threadIdx.y,
                         int64_t{gridDim.x} * blockDim.y, shape.pixels};
    for (const int64_t pixel : pixels) {
      const int64_t index = start + pixel * shape.channels;
      auto deviation = load<N>(input + index);
      for (int lane = 0; lane < N; ++lane) deviation[lane] -= centre[lane];
      const auto weight = weights == nullptr ? deviation : load<N>(weights + index);
      for (int lane = 0; lane < N; ++lane) {
        first[lane] += weight[lane];
        second[lane] += weight[lane] * deviation[lane];
      }
    }
  }

  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (int lane = 0; lane < N; ++lane) {
    partial[(thread * N + lane) * 2] = first[lane];
    partial[(thread * N + lane) * 2 + 1] = second[lane];
  }
  __syncthreads();

  const int row_size = blockDim.x * N * 2;
  for (int slot = thread; slot < row_size; slot += blockDim.x * blockDim.y) {
    if (first_channel + slot / 2 >= shape.channels) break;
    double sum = 0;
    for (unsigned row = 0; row < blockDim.y; ++row) sum += partial[row * row_size + slot];
    atomicAdd(sums + (blockIdx.z * shape.channels + first_channel) * 2 + slot, sum);
  }
}

/// [groups, channels, 2] doubles.
TensorSpec sums_spec(int64_t groups, int64_t channels) {
  return {{groups, channels, 2 * sizeof(double)}, DType::uint8};
}

/// `means` and `weights` may be absent.
void sum_pairs(Gpu& gpu, const Grouping& shape, const Tensor& input, const Tensor& means,
               const Tensor& weights, const Tensor& sums) {
  gpu.memory().clear(sums);
  with_packs(input.type(), shape.channels, {input, means, weights}, [&]<typename T, int N>() {
    const int64_t packs = shape.channels / N;
    const int64_t columns = std::min<int64_t>(packs, warp_threads);
    const int64_t rows = block_threads / columns;
    const int64_t tiles = divide_up(packs, columns);
    const int64_t chunks = std::min(divide_up(shape.pixels, rows),
                                    divide_up(full_grid(gpu) / 2, tiles * shape.groups));
    launch_grid(gpu, dim3(chunks, tiles, shape.groups), dim3(columns, rows), sum_pairs_kernel<T, N>,
                shape, input.data<T>(), means.data(), weights.data<T>(), sums.data<double>());
  });
}

__global__ void add_first_sums_kernel(int64_t channels, const double* sums, float* total) {
  for (const int64_t channel : thread_items(channels)) total[channel] += sums[channel * 2];
}

template <typename T>
__global__ void moments_kernel(int64_t statistics, Grouping shape, const T* input,
                               const double* sums, float* means, float* variances) {
  for (const int64_t statistic : thread_items(statistics)) {
    const int64_t first_pixel = statistic / shape.channels * shape.pixels;
    const float centre = widen(input[first_pixel * shape.channels + statistic % shape.channels]);
    const double offset = sums[statistic * 2] / shape.pixels;
    const double variance = sums[statistic * 2 + 1] / shape.pixels - offset * offset;
    means[statistic] = centre + offset;
    variances[statistic] = variance < 0 ? 0 : variance;
  }
}

/// The input's gradient is `scale` * output gradient + `slope` * (x - mean) + `shift`. Each is
/// [groups, channels].
struct GradientTerms {
  float* scale;
  float* slope;
  float* shift;
};

__global__ void gradient_terms_kernel(int64_t channels, Grouping shape, const double* sums,
                                      const float* variances, const float* gain, float epsilon,
                                      GradientTerms terms, float* gain_total, float* offset_total) {
  for (const int64_t channel : thread_items(channels)) {
    for (int64_t group = 0; group < shape.groups; ++group) {
      const int64_t statistic = group * channels + channel;
      const double inverse_deviation = rsqrtf(variances[statistic] + epsilon);
      const double offset_gradient = sums[statistic * 2];
      const double gain_gradient = sums[statistic * 2 + 1] * inverse_deviation;
      const double scale = gain[channel] * inverse_deviation;
      terms.scale[statistic] = scale;
      terms.slope[statistic] = -scale * inverse_deviation * gain_gradient / shape.pixels;
      terms.shift[statistic] = -scale * offset_gradient / shape.pixels;
      gain_total[channel] += gain_gradient;
      offset_total[channel] += offset_gradient;
    }
  }
}

template <typename T, int N>
__global__ void input_gradient_kernel(int64_t packs, Grouping shape, const T* input,
                                      const T* output_gradient, const float* means,
                                      GradientTerms terms, T* result) {
  for (const int64_t pack : thread_items(packs)) {
    const int64_t index = pack * N;
    const int64_t pixel = index / shape.channels;
    const int64_t statistic = index + (pixel / shape.pixels - pixel) * shape.channels;
    const auto x = load<N>(input + index);
    const auto mean = load<N>(means + statistic);
    const auto scale = load<N>(terms.scale + statistic);
    const auto slope = load<N>(terms.slope + statistic);
    const auto shift = load<N>(terms.shift + statistic);
    auto gradient = load<N>(output_gradient + index);
    for (int lane = 0; lane < N; ++lane) {
      gradient[lane] =
          scale[lane] * gradient[lane] + slope[lane] * (x[lane] - mean[lane]) + shift[lane];
    }
    store(gradient, result + index);
  }
}

}  // namespace

void GpuPointwise::add_channel_sums(const Tensor& input, const Tensor& total) {
  const Tensor sums = gpu_.memory().empty_like(sums_spec(1, input.dim(-1)));
  sum_pairs(gpu_, group(input, 1), input, {}, input, sums);
  launch(gpu_, add_first_sums_kernel, input.dim(-1), sums.data<double>(), total.data());
}

int64_t GpuNormalisation::moments_workspace(int64_t groups, int64_t channels) {
  return Workspace::bytes_for(sums_spec(groups, channels));
}

void GpuNormalisation::moments(const Tensor& input, const Moments& result, Workspace workspace) {
  const Grouping shape = group(input, result.mean.size() / input.dim(-1));
  const Tensor sums = workspace.take(sums_spec(shape.groups, shape.channels));
  sum_pairs(gpu_, shape, input, {}, {}, sums);
  with_type(input.type(), [&]<typename T>() {
    launch(gpu_, moments_kernel<T>, result.mean.size(), shape, input.data<T>(), sums.data<double>(),
           result.mean.data(), result.variance.data());
  });
}

void GpuNormalisation::normalise_gradient(const Tensor& input, const Tensor& output_gradient,
                                          const Normalisation& normalisation,
                                          const Tensor& gain_total, const Tensor& offset_total,
                                          const Tensor& result) {
  const Tensor& means = normalisation.moments.mean;
  const int64_t statistics = means.size();
  const Grouping shape = group(input, statistics / input.dim(-1));
  const Tensor sums = gpu_.memory().empty_like(sums_spec(shape.groups, shape.channels));
  sum_pairs(gpu_, shape, input, means, output_gradient, sums);

  const Tensor room = gpu_.memory().empty({3, statistics});
  const GradientTerms terms{room.data(), room.data() + statistics, room.data() + 2 * statistics};
  launch(gpu_, gradient_terms_kernel, shape.channels, shape, sums.data<double>(),
         normalisation.moments.variance.data(), normalisation.gain.data(), normalisation.epsilon,
         terms, gain_total.data(), offset_total.data());

  with_packs(input.type(), shape.channels, {input, output_gradient, means, result},
             [&]<typename T, int N>() {
               launch(gpu_, input_gradient_kernel<T, N>, input.size() / N, shape, input.data<T>(),
                      output_gradient.data<T>(), means.data(), terms, result.data<T>());
             });
}

}  // namespace contactnet::cuda
