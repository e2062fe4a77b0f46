// F(6x6, 3x3) and F(6x6, 5x5): 64 or 100 multiplications a tile and channel pair, not 324 or 900.
// A group of tiles is transformed, multiplied point by point and transformed back while it is in
// cache. The limit is arithmetic for wide layers, and cache traffic for narrow ones.

#include <algorithm>
#include <vector>

#include <contactnet/kernels/cpu/network/convolution.hpp>
#include <contactnet/kernels/cpu/network/lookahead.hpp>
#include <contactnet/kernels/cpu/network/product.hpp>
#include <contactnet/kernels/cpu/network/tiling.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/network/winograd.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/epilogue-inl.hpp>
#include <contactnet/kernels/cpu/network/winograd_transforms-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

template <int Kernel>
constexpr int tile_points = Points<Kernel>::count * Points<Kernel>::count;
/// The tiles that go through the cache together.
template <int Kernel>
constexpr int64_t group_size = Kernel == 3 ? 36 : 24;

/// Transformed tiles of one group: for each point, a [tiles, channels] matrix.
struct Group {
  float* data;
  int64_t point_stride;
  int64_t channels;

  float* point(int64_t index) const { return data + index * point_stride; }
};

/// The extra line keeps the points in different cache sets.
template <int Kernel>
int64_t point_stride(int64_t channels) {
  return group_size<Kernel> * padded(channels) + channel_block;
}

int64_t widest(const ConvolutionShape& shape) {
  return std::max(shape.inputs, shape.outputs);
}

/// Room for a tile between its two passes, as [vectors of channels, rows, columns, lanes], and for
/// that to slide along a group.
template <int Kernel>
int64_t halfway_floats(const ConvolutionShape& shape) {
  return tile_points<Kernel> * padded(widest(shape)) + group_size<Kernel> * tile_outputs * lanes;
}

/// Reads squares of pixels, with zeros outside the image.
class TileReader {
 public:
  TileReader(const Tensor& images, int dilation)
      : data_(images.data()),
        height_(images.dim(1)),
        width_(images.dim(2)),
        channels_(images.dim(3)),
        dilation_(dilation),
        zeros_(width_ * channels_) {}

  /// Transforms the squares around `count` tiles, down their columns and then along their rows.
  /// Neighbours share some columns, so the halfway values slide, and those stay where they are.
  template <typename Transform>
  void transform(const Tiling& tiles, int64_t first, int64_t count, const Group& group,
                 float* halfway) const {
    constexpr int size = Transform::inputs;
    constexpr int margin = (size - tile_outputs) / 2;
    for (int64_t slot = 0; slot < count; ++slot, halfway += tile_outputs * lanes) {
      const Tile tile = tiles[first + slot];
      const float* rows[size];
      for (int row = 0; row < size; ++row) {
        const int64_t y = tile.y + (row - margin) * dilation_;
        const bool inside = y >= 0 && y < height_;
        rows[row] =
            inside ? data_ + (tile.image * height_ + y) * width_ * channels_ : zeros_.data();
      }
      const bool follows = slot > 0 && tile.x >= dilation_;
      for (int column = follows ? 2 * margin : 0; column < size; ++column) {
        down<Transform>(rows, tile.x + (column - margin) * dilation_, halfway + column * lanes);
      }
      along<Transform>(halfway, group, slot);
    }
  }

 private:
  template <typename Transform>
  HWY_INLINE void down(const float* const* rows, int64_t x, float* target) const {
    constexpr int64_t row_floats = Transform::inputs * lanes;
    constexpr int64_t square = Transform::outputs * row_floats;
    const auto write = [&](int k, Vector value) { store(value, target + k * row_floats); };
    int64_t at = x * channels_;
    const int64_t end = at + channels_;
    if (x < 0 || x >= width_) {
      for (; at < end; at += lanes, target += square) {
        for (int k = 0; k < Transform::outputs; ++k) write(k, splat(0));
      }
      return;
    }
    for (; at + lanes <= end; at += lanes, target += square)
      transform_line<Transform>([&](int k) { return load(rows[k] + at); }, write);
    if (at < end)
      transform_line<Transform>([&](int k) { return load(rows[k] + at, end - at); }, write);
  }

  template <typename Transform>
  HWY_INLINE void along(const float* halfway, const Group& group, int64_t slot) const {
    constexpr int64_t row_floats = Transform::inputs * lanes;
    constexpr int64_t square = Transform::outputs * row_floats;
    const int64_t stride = group.point_stride;
    const int64_t channels = channels_;
    for (int row = 0; row < Transform::outputs; ++row) {
      const float* source = halfway + row * row_floats;
      float* target = group.point(row * Transform::outputs) + slot * group.channels;
      for (int64_t c = 0; c < channels; c += lanes, source += square) {
        transform_line<Transform>(
            [&](int k) { return load(source + k * lanes); },
            [&](int k, Vector value) { store(value, target + c + k * stride); });
      }
    }
  }

  const float* data_;
  int64_t height_;
  int64_t width_;
  int64_t channels_;
  int64_t dilation_;
  std::vector<float> zeros_;
};

/// Transforms [inputs^2, rows, columns] to [outputs^2, rows, columns], scaling the side that is
/// in terms of points.
template <typename Transform>
Tensor transform_weights(const Workers& workers, const Tensor& weights) {
  constexpr int inputs = Transform::inputs;
  constexpr int outputs = Transform::outputs;
  static constexpr auto scales = Transform::Own::scales();
  const auto scaled = [](bool wanted, int point, Vector value) {
    return wanted ? value * splat(static_cast<float>(scales[point])) : value;
  };
  const auto line = [&](const float* from, int64_t from_step, float* to, int64_t to_step) {
    transform_line<Transform>(
        [&](int k) { return scaled(inputs > outputs, k, load(from + k * from_step)); },
        [&](int k, Vector value) { store(scaled(outputs > inputs, k, value), to + k * to_step); });
  };
  const int64_t stride = weights.dim(1) * weights.dim(2);
  Tensor result = workers.memory.empty({outputs * outputs, weights.dim(1), weights.dim(2)});
  const float* source = weights.data();
  float* target = result.data();
  // A few lines at a time: the matrices' strides crowd them into few cache sets.
  constexpr int64_t piece = 64;
  parallel_ranges(workers.threads, divide_up(stride, piece), [&](int, int64_t begin, int64_t end) {
    alignas(64) float halfway[outputs][inputs][piece];
    for (int64_t at = begin * piece; at < end * piece; at += piece) {
      const int64_t count = std::min(piece, stride - at);
      for (int column = 0; column < inputs; ++column) {
        for (int64_t c = 0; c < count; c += lanes)
          line(source + column * stride + at + c, inputs * stride, halfway[0][column] + c,
               inputs * piece);
      }
      for (int row = 0; row < outputs; ++row) {
        for (int64_t c = 0; c < count; c += lanes)
          line(halfway[row][0] + c, piece, target + row * outputs * stride + at + c, stride);
      }
    }
  });
  return result;
}

template <int Kernel>
Tensor pack(const Workers& workers, const ConvolutionShape&, const Tensor& taps) {
  return transform_weights<Evaluate<Kernel, Kernel>>(workers, taps);
}

/// Transforms one tile's products back, and finishes the pixels inside the image.
template <int Kernel>
void write_tile(const Group& products, int64_t slot, const Tile& tile, int64_t dilation,
                const Tensor& result, const ResultWriter& writer, float* halfway) {
  using Transform = PowerSums<Kernel, tile_outputs>;
  constexpr int size = Transform::inputs;
  constexpr int64_t row_floats = size * lanes;
  constexpr int64_t square = tile_outputs * row_floats;
  const int64_t height = result.dim(1);
  const int64_t channels = result.dim(3);
  const int64_t stride = size * products.point_stride;
  const PixelBlock block{
      tile.image * height + tile.y, tile.x,
      std::min<int64_t>(tile_outputs, divide_up(height - tile.y, dilation)),
      std::min<int64_t>(tile_outputs, divide_up(result.dim(2) - tile.x, dilation)), dilation};
  for (int column = 0; column < size; ++column) {
    const float* source = products.point(column) + slot * products.channels;
    float* target = halfway + column * lanes;
    for (int64_t c = 0; c < channels; c += lanes, target += square) {
      transform_line<Transform>(
          [&](int k) { return load(source + c + k * stride); },
          [&](int k, Vector value) { store(value, target + k * row_floats); });
    }
  }
  const auto along = [=](int64_t row, int64_t c, Vector* found) __attribute__((always_inline)) {
    const float* source = halfway + c * (square / lanes) + row * row_floats;
    transform_line<Transform>([&](int k) { return load(source + k * lanes); },
                              [&](int k, Vector value) { found[k] = value; });
  };
  if (writer.write_rows<tile_outputs>(block, along)) return;

  float* sums = halfway + products.channels * (square / lanes);
  for (int64_t row = 0; row < block.rows; ++row) {
    for (int64_t c = 0; c < channels; c += lanes) {
      Vector found[tile_outputs];
      along(row, c, found);
      for (int k = 0; k < tile_outputs; ++k) store(found[k], sums + k * products.channels + c);
    }
    writer.write({block.row + row * dilation, block.x, 1, block.columns, dilation}, sums,
                 tile_outputs, products.channels);
  }
}

/// A group with one point to spare, and the halfway values.
template <int Kernel>
int64_t scratch_floats(const ConvolutionShape& shape) {
  return (tile_points<Kernel> + 1) * point_stride<Kernel>(widest(shape)) +
         halfway_floats<Kernel>(shape);
}

template <int Kernel>
void convolve(const Workers& workers, const ConvolutionShape& shape, const Tensor& input,
              const Tensor& packed, const Epilogue& epilogue, const Tensor& result,
              const Tensor& scratch) {
  constexpr int points = tile_points<Kernel>;
  const Tiling tiles(input, tile_outputs, shape.dilation);
  const TileReader reader(input, shape.dilation);
  const ResultWriter writer(result, epilogue, shape);
  const int64_t columns = padded(shape.outputs);
  const int64_t matrix = shape.inputs * columns;
  const float* weights = packed.data();
  const int64_t stride = point_stride<Kernel>(widest(shape));

  Lookahead lookahead(tiles.size(), points);
  const int64_t band = int64_t{tile_outputs} * shape.dilation;
  lookahead.follow(input, group_size<Kernel>, band + shape.dilation * (Kernel / 2));
  lookahead.follow(result, 0, band);
  lookahead.follow(epilogue.shortcut, 0, band);

  parallel_pieces(workers.threads, tiles.size(), group_size<Kernel>,
                  [&](int part, int64_t first, int64_t end) {
                    // A point's products overwrite the inputs of the point before, which halves the
                    // cache needed.
                    float* space = scratch.data() + part * scratch.dim(1);
                    const Group inputs{space + stride, stride, padded(shape.inputs)};
                    const Group products{space, stride, columns};
                    float* halfway = inputs.point(points);
                    const int64_t count = std::min(group_size<Kernel>, end - first);
                    reader.transform<Interpolate<Kernel>>(tiles, first, count, inputs, halfway);
                    for (int point = 0; point < points; ++point) {
                      const Prefetch next_weights{weights + (point + 1) % points * matrix, matrix};
                      multiply_in_cache(
                          {.left = inputs.point(point),
                           .left_row_stride = inputs.channels,
                           .right = weights + point * matrix,
                           .result = products.point(point),
                           .rows = count,
                           .depth = shape.inputs,
                           .columns = columns,
                           .upcoming = {next_weights, lookahead.during(first, count, end, point)}});
                    }
                    for (int64_t slot = 0; slot < count; ++slot) {
                      write_tile<Kernel>(products, slot, tiles[first + slot], shape.dilation,
                                         result, writer, halfway);
                    }
                  });
}

template <int Kernel>
Tensor tap_gradient(const Workers& workers, const ConvolutionShape& shape, const Tensor& input,
                    const Tensor& output_gradient) {
  constexpr int points = tile_points<Kernel>;
  const Tiling tiles(input, tile_outputs, shape.dilation);
  const TileReader input_reader(input, shape.dilation);
  const TileReader gradient_reader(output_gradient, shape.dilation);
  const int64_t columns = padded(shape.outputs);
  const int64_t matrix = shape.inputs * columns;
  const int64_t input_stride = point_stride<Kernel>(shape.inputs);
  const int64_t gradient_stride = point_stride<Kernel>(columns);
  const int threads = static_cast<int>(std::min<int64_t>(workers.threads, tiles.size()));
  const Tensor scratch = workers.memory.empty_like(
      workers.scratch(points * (input_stride + gradient_stride) + halfway_floats<Kernel>(shape)));
  const Tensor parts = workers.memory.empty({threads, points, shape.inputs, columns});

  Lookahead lookahead(tiles.size(), points);
  for (const Tensor& images : {input, output_gradient}) {
    lookahead.follow(images, group_size<Kernel>,
                     int64_t{tile_outputs + Kernel / 2} * shape.dilation);
  }

  parallel_ranges(threads, tiles.size(), [&](int part, int64_t begin, int64_t end) {
    const Group inputs{scratch.slice(part, 1).data(), input_stride, padded(shape.inputs)};
    const Group gradients{inputs.point(points), gradient_stride, columns};
    float* halfway = gradients.point(points);
    float* totals = parts.slice(part, 1).data();
    for (int64_t first = begin; first < end; first += group_size<Kernel>) {
      const int64_t count = std::min(group_size<Kernel>, end - first);
      input_reader.transform<Interpolate<Kernel>>(tiles, first, count, inputs, halfway);
      gradient_reader.transform<Evaluate<Kernel, tile_outputs>>(tiles, first, count, gradients,
                                                                halfway);
      for (int point = 0; point < points; ++point) {
        const Prefetch next_totals{totals + (point + 1) % points * matrix, matrix};
        multiply_in_cache({.left = inputs.point(point),
                           .left_row_stride = 1,
                           .left_depth_stride = inputs.channels,
                           .right = gradients.point(point),
                           .result = totals + point * matrix,
                           .rows = shape.inputs,
                           .depth = count,
                           .columns = columns,
                           .accumulate = first > begin,
                           .upcoming = {next_totals, lookahead.during(first, count, end, point)}});
      }
    }
  });
  return transform_weights<PowerSums<Kernel, Kernel>>(workers, sum_parts(workers, parts));
}

}  // namespace

ConvolutionMethod winograd_method(int kernel) {
  if (kernel == 3) return {pack<3>, scratch_floats<3>, convolve<3>, tap_gradient<3>};
  return {pack<5>, scratch_floats<5>, convolve<5>, tap_gradient<5>};
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(winograd_method);

ConvolutionMethod winograd_convolution(int kernel) {
  return HWY_DYNAMIC_DISPATCH(winograd_method)(kernel);
}

}  // namespace contactnet::cpu
#endif
