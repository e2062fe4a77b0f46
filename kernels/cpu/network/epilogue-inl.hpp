// Compiled once for each vector width, so the guard toggles.
#if defined(CONTACTNET_NETWORK_EPILOGUE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONTACTNET_NETWORK_EPILOGUE_INL
#undef CONTACTNET_NETWORK_EPILOGUE_INL
#else
#define CONTACTNET_NETWORK_EPILOGUE_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>
#include <contactnet/kernels/network.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {

/// activate() of elementwise.hpp, a vector at a time.
template <Activation Kind>
HWY_INLINE Vector activate(Vector x) {
  if constexpr (Kind == Activation::relu) {
    return hn::IfThenZeroElse(x < splat(0), x);
  } else if constexpr (Kind == Activation::elu) {
    return hn::IfThenElse(x < splat(0), hn::Exp(Floats(), x) - splat(1), x);
  } else if constexpr (Kind == Activation::sigmoid) {
    const Vector small = hn::Exp(Floats(), hn::Neg(hn::Abs(x)));
    const Vector result = hn::IfThenElse(x < splat(0), small, splat(1)) / (splat(1) + small);
    return hn::IfThenElse(hn::IsNaN(x), x, result);
  } else {
    return x;
  }
}

/// Applies an epilogue to sums that are still in cache, and stores them in the result.
class ResultWriter {
 public:
  /// `shape` is the convolution that a border-dependent bias belongs to.
  ResultWriter(const Tensor& result, const Epilogue& epilogue, const ConvolutionShape& shape = {})
      : result_(result.data()),
        bias_(epilogue.bias.data()),
        shortcut_(epilogue.shortcut.data()),
        scale_(epilogue.scale.data()),
        shift_(epilogue.shift.data()),
        activation_(epilogue.activation),
        bias_varies_(epilogue.bias.shape().size() > 1),
        height_(static_cast<int>(result.dim(1))),
        width_(static_cast<int>(result.dim(2))),
        channels_(result.dim(3)),
        shape_(shape) {}

  /// Finishes `count` pixels of one image row, `step` apart from column `x`. `row` counts through
  /// all images; each pixel's sums lie `stride` after the last one's.
  void write(const float* sums, int64_t stride, int64_t row, int64_t x, int64_t step,
             int64_t count) const {
    switch (activation_) {
      case Activation::relu:
        return write_as<Activation::relu>(sums, stride, row, x, step, count);
      case Activation::elu:
        return write_as<Activation::elu>(sums, stride, row, x, step, count);
      case Activation::sigmoid:
        return write_as<Activation::sigmoid>(sums, stride, row, x, step, count);
      default:
        return write_as<Activation::identity>(sums, stride, row, x, step, count);
    }
  }

  /// Starts fetching what write() will touch for a pixel.
  void prefetch(int64_t row, int64_t x) const {
    const int64_t offset = (row * width_ + x) * channels_;
    for (int64_t c = 0; c < channels_; c += 16) {
      __builtin_prefetch(result_ + offset + c, 1, 2);
      if (shortcut_ != nullptr) __builtin_prefetch(shortcut_ + offset + c, 0, 2);
    }
  }

 private:
  const float* bias_at(int64_t row, int64_t x) const {
    if (!bias_varies_) return bias_;
    const int y = static_cast<int>(row) % height_;
    const int vertical = border_case(y, height_, shape_.height, shape_.dilation);
    const int horizontal = border_case(static_cast<int>(x), width_, shape_.width, shape_.dilation);
    return bias_ + (vertical * border_cases(shape_.width) + horizontal) * channels_;
  }

  template <Activation Kind>
  void write_as(const float* sums, int64_t stride, int64_t row, int64_t x, int64_t step,
                int64_t count) const {
    // Vector stores may alias anything, so members would be read again after each one.
    const int64_t channels = channels_;
    const float* scale = scale_;
    const float* shift = shift_;
    for (int64_t pixel = 0; pixel < count; ++pixel, x += step, sums += stride) {
      const int64_t offset = (row * width_ + x) * channels;
      const float* bias = bias_at(row, x);
      const float* shortcut = shortcut_ == nullptr ? nullptr : shortcut_ + offset;
      float* result = result_ + offset;
      for (int64_t c = 0; c < channels; c += lanes) {
        const int64_t left = channels - c;
        Vector value = load(sums + c, left);
        if (bias != nullptr) value += load(bias + c, left);
        if (shortcut != nullptr) value += load(shortcut + c, left);
        value = activate<Kind>(value);
        if (scale != nullptr) {
          value = hn::MulAdd(value, load(scale + c, left), load(shift + c, left));
        }
        store(value, result + c, left);
      }
    }
  }

  float* result_;
  const float* bias_;
  const float* shortcut_;
  const float* scale_;
  const float* shift_;
  Activation activation_;
  bool bias_varies_;
  int height_;
  int width_;
  int64_t channels_;
  ConvolutionShape shape_;
};

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
