// Compiled once for each vector width, so the guard toggles.
#if defined(CONTACTNET_NETWORK_EPILOGUE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONTACTNET_NETWORK_EPILOGUE_INL
#undef CONTACTNET_NETWORK_EPILOGUE_INL
#else
#define CONTACTNET_NETWORK_EPILOGUE_INL
#endif

#include <contactnet/kernels/convolution.hpp>
#include <contactnet/kernels/cpu/network/activations-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {

/// Pixels `step` apart, from column `x` of `row`, which counts through all images.
struct PixelBlock {
  int64_t row;
  int64_t x;
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t step = 1;
};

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
        write_(write_for(epilogue.activation)),
        bias_varies_(epilogue.bias.shape().size() > 1),
        height_(static_cast<int>(result.dim(1))),
        width_(static_cast<int>(result.dim(2))),
        channels_(result.dim(3)),
        shape_(shape) {}

  /// Finishes a block of pixels of one image from `sums`, [rows, sum_columns, sum_channels]. Keep
  /// it small enough for the first-level cache.
  void write(const PixelBlock& block, const float* sums, int64_t sum_columns,
             int64_t sum_channels) const {
    if (has_one_bias(block)) {
      return (this->*write_)(block, sums, sum_columns * sum_channels, sum_channels,
                             bias_at(block.row, block.x));
    }
    for (int64_t row = 0; row < block.rows; ++row) {
      for (int64_t column = 0; column < block.columns; ++column) {
        write({block.row + row * block.step, block.x + column * block.step},
              sums + (row * sum_columns + column) * sum_channels, 1, sum_channels);
      }
    }
  }

  /// The same for sums that never leave the registers: sums(row, c, found) gives a row's `Width`
  /// pixels, for a vector of channels. Returns false, having done nothing, for an irregular block.
  template <int Width, typename Sums>
  bool write_rows(const PixelBlock& block, const Sums& sums) const {
    if (block.columns != Width || channels_ % lanes != 0 || !has_one_bias(block)) return false;
    with_activation(activation_,
                    [&]<Activation Kind>() { write_rows_as<Kind, Width>(block, sums); });
    return true;
  }

 private:
  using Write = void (ResultWriter::*)(const PixelBlock&, const float*, int64_t, int64_t,
                                       const float*) const;

  static Write write_for(Activation activation) {
    return with_activation(activation,
                           []<Activation Kind>() { return &ResultWriter::write_as<Kind>; });
  }

  const float* bias_at(int64_t row, int64_t x) const {
    if (!bias_varies_) return bias_;
    const int y = static_cast<int>(row) % height_;
    const int vertical = border_case(y, height_, shape_.height, shape_.dilation);
    const int horizontal = border_case(static_cast<int>(x), width_, shape_.width, shape_.dilation);
    return bias_ + (vertical * border_cases(shape_.width) + horizontal) * channels_;
  }

  bool has_one_bias(const PixelBlock& block) const {
    return bias_at(block.row, block.x) == bias_at(block.row + (block.rows - 1) * block.step,
                                                  block.x + (block.columns - 1) * block.step);
  }

  template <Activation Kind>
  void write_as(const PixelBlock& block, const float* sums, int64_t sum_row_stride,
                int64_t sum_stride, const float* biases) const {
    // Vector stores may alias anything, so members would be read again after each one.
    const int64_t channels = channels_;
    const int64_t stride = block.step * channels;
    const int64_t row_stride = stride * width_;
    const int64_t start = (block.row * width_ + block.x) * channels;
    const int64_t rows = block.rows;
    const int64_t columns = block.columns;
    const float* shortcut = shortcut_;
    float* result = result_;
    const auto write_lanes = [&](int64_t c, int64_t left) __attribute__((always_inline)) {
      const Vector bias = load_or(biases, c, left, 0);
      const Vector scale = load_or(scale_, c, left, 1);
      const Vector shift = load_or(shift_, c, left, 0);
      for (int64_t row = 0; row < rows; ++row) {
        const float* sum = sums + row * sum_row_stride + c;
        int64_t at = start + row * row_stride + c;
        for (int64_t column = 0; column < columns; ++column, sum += sum_stride, at += stride) {
          Vector value = load(sum, left) + bias;
          if (shortcut != nullptr) value += load(shortcut + at, left);
          store(hn::MulAdd(activate<Kind>(value), scale, shift), result + at, left);
        }
      }
    };
    int64_t c = 0;
    for (; c + lanes <= channels; c += lanes) write_lanes(c, lanes);
    if (c < channels) write_lanes(c, channels - c);
  }

  template <Activation Kind, int Width, typename Sums>
  HWY_NOINLINE void write_rows_as(PixelBlock block, Sums sums) const {
    const int64_t channels = channels_;
    const int64_t stride = block.step * channels;
    const float* bias = bias_at(block.row, block.x);
    const float* shortcut = shortcut_;
    const float* scale = scale_;
    const float* shift = shift_;
    float* result = result_;
    for (int64_t row = 0; row < block.rows; ++row) {
      int64_t at = ((block.row + row * block.step) * width_ + block.x) * channels;
      for (int64_t c = 0; c < channels; c += lanes, at += lanes) {
        Vector found[Width];
        sums(row, c, found);
        if (bias != nullptr) {
          for (Vector& value : found) value += load(bias + c);
        }
        if (shortcut != nullptr) {
          for (int k = 0; k < Width; ++k) found[k] += load(shortcut + at + k * stride);
        }
        HWY_UNROLL(6)
        for (int k = 0; k < Width; ++k) found[k] = activate<Kind>(found[k]);
        if (scale != nullptr) {
          for (Vector& value : found) value = hn::MulAdd(value, load(scale + c), load(shift + c));
        }
        for (int k = 0; k < Width; ++k) store(found[k], result + at + k * stride);
      }
    }
  }

  float* result_;
  const float* bias_;
  const float* shortcut_;
  const float* scale_;
  const float* shift_;
  Activation activation_;
  Write write_;
  bool bias_varies_;
  int height_;
  int width_;
  int64_t channels_;
  ConvolutionShape shape_;
};

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
