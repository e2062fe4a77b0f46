// Kernels that read and write each activation once, so memory bandwidth limits them. A thread
// takes eight channels of a pixel at a time where the layout allows, and otherwise one.

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/finish.cuh>
#include <contactnet/kernels/cuda/network/kernels.hpp>

namespace contactnet::cuda {
namespace {

/// A Normalisation as the device sees it. If it is absent, the pointers are null.
struct Normaliser {
  const float* mean;
  const float* variance;
  const float* gain;
  float epsilon;
  int64_t group_pixels;
};

template <typename T, int N>
__global__ void finish_kernel(int64_t packs, const T* input, int input_channels, Normaliser norm,
                              Finish<T> finish) {
  for (const int64_t pack : thread_items(packs)) {
    const int64_t pixel = pack * N / finish.channels();
    const int channel = pack * N - pixel * finish.channels();
    auto x = load<N>(input + pixel * input_channels + channel);
    if (norm.mean != nullptr) {
      const int64_t statistic = pixel / norm.group_pixels * finish.channels() + channel;
      const auto mean = load<N>(norm.mean + statistic);
      const auto variance = load<N>(norm.variance + statistic);
      const auto gain = load<N>(norm.gain + channel);
      for (int lane = 0; lane < N; ++lane) {
        x[lane] = (x[lane] - mean[lane]) * rsqrtf(variance[lane] + norm.epsilon) * gain[lane];
      }
    }
    finish.write(x, pixel, channel);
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
  const Normaliser norm{moments.mean.data(), moments.variance.data(), normalisation.gain.data(),
                        normalisation.epsilon,
                        moments.mean ? output.size() / moments.mean.size() : 0};
  const auto body = [&]<typename T, int N>() {
    launch(gpu, finish_kernel<T, N>, output.size() / N, input.data<T>(),
           static_cast<int>(input.dim(-1)), norm, Finish<T>(epilogue, source, output));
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
