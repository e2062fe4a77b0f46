#pragma once

#include <contactnet/kernels/convolution.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {

/// An Epilogue as the device sees it. Absent parts are null.
template <typename T>
class Finish {
 public:
  /// `source` is the convolution that a bias with border cases belongs to.
  Finish(const Epilogue& epilogue, const ConvolutionShape& source, const Tensor& result)
      : channels_(static_cast<int>(result.dim(-1))),
        bordered_(epilogue.bias.size() > channels_),
        height_(bordered_ ? static_cast<int>(result.dim(1)) : 0),
        width_(bordered_ ? static_cast<int>(result.dim(2)) : 0),
        source_(source),
        bias_(epilogue.bias.data()),
        shortcut_(epilogue.shortcut.data<T>()),
        activation_(epilogue.activation),
        scale_(epilogue.scale.data()),
        shift_(epilogue.shift.data()),
        result_(result.data<T>()) {}

  __device__ int channels() const { return channels_; }

  /// Stores activation(x + bias + shortcut) * scale + shift.
  template <int N>
  __device__ void write(Pack<float, N> x, int64_t pixel, int channel) const {
    const int64_t index = pixel * channels_ + channel;
    if (bias_ != nullptr) add(x, load<N>(bias_at(pixel) + channel));
    if (shortcut_ != nullptr) add(x, load<N>(shortcut_ + index));
#pragma unroll
    for (int lane = 0; lane < N; ++lane) x[lane] = activate(activation_, x[lane]);
    if (scale_ != nullptr) {
      const auto scale = load<N>(scale_ + channel);
      const auto shift = load<N>(shift_ + channel);
      for (int lane = 0; lane < N; ++lane) x[lane] = x[lane] * scale[lane] + shift[lane];
    }
    store(x, result_ + index);
  }

 private:
  __device__ const float* bias_at(int64_t pixel) const {
    if (!bordered_) return bias_;
    const int row =
        border_case(pixel / width_ % height_, height_, source_.height, source_.dilation);
    const int column = border_case(pixel % width_, width_, source_.width, source_.dilation);
    return bias_ + (row * border_cases(source_.width) + column) * channels_;
  }

  int channels_;
  bool bordered_;
  int height_;
  int width_;
  ConvolutionShape source_;
  const float* bias_;
  const T* shortcut_;
  Activation activation_;
  const float* scale_;
  const float* shift_;
  T* result_;
};

}  // namespace contactnet::cuda
