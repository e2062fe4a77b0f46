// Kernels that read and write each activation once, so memory bandwidth limits them. A thread
// takes eight channels of a pixel at a time where the layout allows, and otherwise one.

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

/// A Normalisation and an Epilogue as the device sees them. Absent parts are null.
template <typename T>
struct Finish {
  int channels;
  int input_channels;

  const float* mean;
  const float* variance;
  const float* gain;
  float epsilon;
  int64_t group_pixels;

  const float* bias;
  /// The rest of this group matters only to a bias with border cases.
  bool bordered;
  int height;
  int width;
  ConvolutionShape source;

  const T* shortcut;
  Activation activation;
  const float* scale;
  const float* shift;

  __device__ const float* bias_at(int64_t pixel) const {
    if (!bordered) return bias;
    const int row = border_case(pixel / width % height, height, source.height, source.dilation);
    const int column = border_case(pixel % width, width, source.width, source.dilation);
    return bias + (row * border_cases(source.width) + column) * channels;
  }
};

/// output = activation(normalised input + bias + shortcut) * scale + shift.
template <typename T, int N>
__global__ void finish_kernel(int64_t packs, const T* input, Finish<T> f, T* output) {
  for (const int64_t pack : thread_items(packs)) {
    const int64_t index = pack * N;
    const int64_t pixel = index / f.channels;
    const int channel = index - pixel * f.channels;
    auto x = load<N>(input + pixel * f.input_channels + channel);
    if (f.mean != nullptr) {
      const int64_t statistic = pixel / f.group_pixels * f.channels + channel;
      const auto mean = load<N>(f.mean + statistic);
      const auto variance = load<N>(f.variance + statistic);
      const auto gain = load<N>(f.gain + channel);
      for (int lane = 0; lane < N; ++lane) {
        x[lane] = (x[lane] - mean[lane]) * rsqrtf(variance[lane] + f.epsilon) * gain[lane];
      }
    }
    if (f.bias != nullptr) add(x, load<N>(f.bias_at(pixel) + channel));
    if (f.shortcut != nullptr) add(x, load<N>(f.shortcut + index));
#pragma unroll
    for (int lane = 0; lane < N; ++lane) x[lane] = activate(f.activation, x[lane]);
    if (f.scale != nullptr) {
      const auto scale = load<N>(f.scale + channel);
      const auto shift = load<N>(f.shift + channel);
      for (int lane = 0; lane < N; ++lane) x[lane] = x[lane] * scale[lane] + shift[lane];
    }
    store(x, output + index);
  }
}

template <typename Source, typename Target, int N>
__global__ void convert_kernel(int64_t packs, const Source* input, Target* output) {
  for (const int64_t pack : thread_items(packs)) {
    store(load<N>(input + pack * N), output + pack * N);
  }
}

template <typename T, int N>
__global__ void activation_gradient_kernel(int64_t packs, Activation activation, const T* at,
                                           const T* output_gradient, T* result) {
  for (const int64_t pack : thread_items(packs)) {
    const auto y = load<N>(at + pack * N);
    auto gradient = load<N>(output_gradient + pack * N);
#pragma unroll
    for (int lane = 0; lane < N; ++lane) gradient[lane] *= activation_slope(activation, y[lane]);
    store(gradient, result + pack * N);
  }
}

}  // namespace

void finish(Gpu& gpu, const Tensor& input, const Normalisation& normalisation,
            const Epilogue& epilogue, const ConvolutionShape& source, const Tensor& output) {
  const int64_t channels = output.dim(-1);
  const Moments& moments = normalisation.moments;
  const bool bordered = epilogue.bias.size() > channels;
  const auto body = [&]<typename T, int N>() {
    const Finish<T> finish{
        .channels = static_cast<int>(channels),
        .input_channels = static_cast<int>(input.dim(-1)),
        .mean = moments.mean.data(),
        .variance = moments.variance.data(),
        .gain = normalisation.gain.data(),
        .epsilon = normalisation.epsilon,
        .group_pixels = moments.mean ? output.size() / moments.mean.size() : 0,
        .bias = epilogue.bias.data(),
        .bordered = bordered,
        .height = bordered ? static_cast<int>(output.dim(1)) : 0,
        .width = bordered ? static_cast<int>(output.dim(2)) : 0,
        .source = source,
        .shortcut = epilogue.shortcut.data<T>(),
        .activation = epilogue.activation,
        .scale = epilogue.scale.data(),
        .shift = epilogue.shift.data(),
    };
    launch(gpu, finish_kernel<T, N>, output.size() / N, input.data<T>(), finish, output.data<T>());
  };
  with_packs(input.type(), channels,
             {input, output, moments.mean, moments.variance, normalisation.gain, epilogue.bias,
              epilogue.shortcut, epilogue.scale, epilogue.shift},
             body);
}

void GpuPointwise::apply(const Tensor& input, const Epilogue& epilogue, const Tensor& output) {
  finish(gpu_, input, {}, epilogue, {}, output);
}

void GpuNormalisation::normalise(const Tensor& input, const Normalisation& normalisation,
                                 const Epilogue& epilogue, const Tensor& output) {
  finish(gpu_, input, normalisation, epilogue, {}, output);
}

void GpuPointwise::convert(const Tensor& input, const Tensor& output) {
  with_packs(input.type(), input.size(), {input, output}, [&]<typename Source, int N>() {
    with_type(output.type(), [&]<typename Target>() {
      launch(gpu_, convert_kernel<Source, Target, N>, input.size() / N, input.data<Source>(),
             output.data<Target>());
    });
  });
}

void GpuPointwise::activation_gradient(Activation activation, const Tensor& at,
                                       const Tensor& output_gradient, const Tensor& result) {
  with_packs(at.type(), at.size(), {at, output_gradient, result}, [&]<typename T, int N>() {
    launch(gpu_, activation_gradient_kernel<T, N>, at.size() / N, activation, at.data<T>(),
           output_gradient.data<T>(), result.data<T>());
  });
}

}  // namespace contactnet::cuda
