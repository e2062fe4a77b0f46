// F(4x4, 5x5) and F(6x6, 3x3): 64 multiplications a tile and channel pair instead of 400 or 324.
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

constexpr int64_t group_size = 36;

/// Transformed tiles of one group: for each point, a [tiles, channels] matrix.
struct Group {
  float* data;
  int64_t point_stride;
  int64_t channels;

  /// The extra line keeps the points in different cache sets.
  static int64_t stride_for(int64_t channels) { return group_size * channels + channel_block; }
  float* point(int64_t index) const { return data + index * point_stride; }
};

/// Reads squares of pixels, with zeros outside the image.
class TileReader {
 public:
  TileReader(const Tensor& images, int dilation)
      : data_(images.data()),
        height_(images.dim(1)),
        width_(images.dim(2)),
        channels_(images.dim(3)),
        dilation_(dilation),
        zeros_(channels_) {}

  /// Transforms the square that starts `margin` steps above and left of the tile.
  template <typename Transform>
  void transform(const Tile& tile, int margin, const Group& group, int64_t slot) const {
    constexpr int size = Transform::inputs;
    const int64_t top = tile.y - margin * dilation_;
    const int64_t side = tile.x - margin * dilation_;
    const int64_t corner = ((tile.image * height_ + top) * width_ + side) * channels_;
    const int64_t step = dilation_ * channels_;
    const int64_t row_step = step * width_;
    const int64_t reach = (size - 1) * dilation_;
    if (top >= 0 && side >= 0 && top + reach < height_ && side + reach < width_) {
      const float* start = data_ + corner;
      return transform_pixels<Transform>(
          [=](int row, int column) { return start + row * row_step + column * step; }, group, slot);
    }
    const float* pixels[size][size];
    for (int row = 0; row < size; ++row) {
      const int64_t y = top + row * dilation_;
      for (int column = 0; column < size; ++column) {
        const int64_t x = side + column * dilation_;
        const bool inside = y >= 0 && y < height_ && x >= 0 && x < width_;
        pixels[row][column] =
            inside ? data_ + (corner + row * row_step + column * step) : zeros_.data();
      }
    }
    transform_pixels<Transform>([&](int row, int column) { return pixels[row][column]; }, group,
                                slot);
  }

 private:
  template <typename Transform, typename Pixel>
  HWY_INLINE void transform_pixels(Pixel pixel, const Group& group, int64_t slot) const {
    const int64_t stride = group.point_stride;
    const int64_t whole = channels_ / lanes * lanes;
    const int64_t left = channels_ - whole;
    float* target = group.data + slot * group.channels;
    int64_t c = 0;
    const auto write = [&](int point, Vector value) { store(value, target + point * stride + c); };
    for (; c < whole; c += lanes) {
      transform_tile<Transform>([&](int row, int column) { return load(pixel(row, column) + c); },
                                write);
    }
    if (left > 0) {
      transform_tile<Transform>(
          [&](int row, int column) { return load(pixel(row, column) + c, left); }, write);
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
  constexpr bool to_points = Transform::outputs == tile_size;
  const int64_t stride = weights.dim(1) * weights.dim(2);
  Tensor result = workers.memory.empty(
      {Transform::outputs * Transform::outputs, weights.dim(1), weights.dim(2)});
  const float* source = weights.data();
  float* target = result.data();
  parallel_ranges(workers.threads, stride / lanes, [&](int, int64_t begin, int64_t end) {
    for (int64_t at = begin * lanes; at < end * lanes; at += lanes) {
      transform_tile<Transform>(
          [&](int row, int column) {
            const int index = row * Transform::inputs + column;
            return load(source + index * stride + at) * splat(to_points ? 1 : point_scale(index));
          },
          [&](int index, Vector value) {
            store(value * splat(to_points ? point_scale(index) : 1), target + index * stride + at);
          });
    }
  });
  return result;
}

template <int Kernel>
Tensor pack(const Workers& workers, const ConvolutionShape&, const Tensor& taps) {
  return transform_weights<Evaluate<Kernel>>(workers, taps);
}

/// Transforms one tile's products back into `sums`, and finishes the pixels inside the image.
template <int Size>
void write_tile(const Group& products, int64_t slot, const Tile& tile, int64_t dilation,
                const Tensor& result, const ResultWriter& writer, float* sums) {
  const int64_t height = result.dim(1);
  const int64_t rows = std::min<int64_t>(Size, divide_up(height - tile.y, dilation));
  const int64_t columns = std::min<int64_t>(Size, divide_up(result.dim(2) - tile.x, dilation));
  const int64_t stride = products.point_stride;
  const int64_t channels = products.channels;
  const float* source = products.data + slot * channels;
  for (int64_t c = 0; c < channels; c += lanes) {
    transform_tile<PowerSums<Size>>(
        [&](int row, int column) { return load(source + (row * tile_size + column) * stride + c); },
        [&](int pixel, Vector value) { store(value, sums + pixel * channels + c); });
  }
  writer.write({tile.image * height + tile.y, tile.x, rows, columns, dilation}, sums, Size,
               channels);
}

int64_t point_stride(const ConvolutionShape& shape) {
  return Group::stride_for(padded(std::max(shape.inputs, shape.outputs)));
}

/// A group with one point to spare, and a tile's sums.
int64_t scratch_floats(const ConvolutionShape& shape) {
  return (tile_points + 1) * point_stride(shape) + tile_points * padded(shape.outputs);
}

template <int Kernel>
void convolve(const Workers& workers, const ConvolutionShape& shape, const Tensor& input,
              const Tensor& packed, const Epilogue& epilogue, const Tensor& result,
              const Tensor& scratch) {
  constexpr int size = tile_size + 1 - Kernel;
  const Tiling tiles(input, size, shape.dilation);
  const TileReader reader(input, shape.dilation);
  const ResultWriter writer(result, epilogue, shape);
  const int64_t columns = padded(shape.outputs);
  const int64_t matrix = shape.inputs * columns;
  const float* weights = packed.data();
  const int64_t stride = point_stride(shape);
  const int64_t group_floats = (tile_points + 1) * stride;

  Lookahead lookahead(tiles.size(), tile_points);
  const int64_t band = int64_t{size} * shape.dilation;
  lookahead.follow(input, group_size, band + shape.dilation * (Kernel / 2));
  lookahead.follow(result, 0, band);
  lookahead.follow(epilogue.shortcut, 0, band);

  parallel_pieces(
      workers.threads, tiles.size(), group_size, [&](int part, int64_t first, int64_t end) {
        // A point's products overwrite the inputs of the point before, which halves the cache
        // needed.
        float* space = scratch.data() + part * scratch.dim(1);
        const Group inputs{space + stride, stride, padded(shape.inputs)};
        const Group products{space, stride, columns};
        const int64_t count = std::min(group_size, end - first);
        for (int64_t slot = 0; slot < count; ++slot) {
          reader.transform<Interpolate>(tiles[first + slot], Kernel / 2, inputs, slot);
        }
        for (int point = 0; point < tile_points; ++point) {
          const Prefetch next_weights{weights + (point + 1) % tile_points * matrix, matrix};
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
          write_tile<size>(products, slot, tiles[first + slot], shape.dilation, result, writer,
                           space + group_floats);
        }
      });
}

template <int Kernel>
Tensor tap_gradient(const Workers& workers, const ConvolutionShape& shape, const Tensor& input,
                    const Tensor& output_gradient) {
  constexpr int size = tile_size + 1 - Kernel;
  const Tiling tiles(input, size, shape.dilation);
  const TileReader input_reader(input, shape.dilation);
  const TileReader gradient_reader(output_gradient, shape.dilation);
  const int64_t columns = padded(shape.outputs);
  const int64_t matrix = shape.inputs * columns;
  const int64_t input_stride = Group::stride_for(padded(shape.inputs));
  const int64_t gradient_stride = Group::stride_for(columns);
  const int threads = static_cast<int>(std::min<int64_t>(workers.threads, tiles.size()));
  const Tensor scratch =
      workers.memory.empty_like(workers.scratch(tile_points * (input_stride + gradient_stride)));
  const Tensor parts = workers.memory.empty({threads, tile_points, shape.inputs, columns});

  Lookahead lookahead(tiles.size(), tile_points);
  for (const Tensor& images : {input, output_gradient}) {
    lookahead.follow(images, group_size, int64_t{size + Kernel / 2} * shape.dilation);
  }

  parallel_ranges(threads, tiles.size(), [&](int part, int64_t begin, int64_t end) {
    const Group inputs{scratch.slice(part, 1).data(), input_stride, padded(shape.inputs)};
    const Group gradients{inputs.point(tile_points), gradient_stride, columns};
    float* totals = parts.slice(part, 1).data();
    for (int64_t first = begin; first < end; first += group_size) {
      const int64_t count = std::min(group_size, end - first);
      for (int64_t slot = 0; slot < count; ++slot) {
        input_reader.transform<Interpolate>(tiles[first + slot], Kernel / 2, inputs, slot);
        gradient_reader.transform<Evaluate<size>>(tiles[first + slot], 0, gradients, slot);
      }
      for (int point = 0; point < tile_points; ++point) {
        const Prefetch next_totals{totals + (point + 1) % tile_points * matrix, matrix};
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
  return transform_weights<PowerSums<Kernel>>(workers, sum_parts(workers, parts));
}

}  // namespace

ConvolutionMethod winograd_method(int kernel) {
  if (kernel == 3) return {pack<3>, scratch_floats, convolve<3>, tap_gradient<3>};
  return {pack<5>, scratch_floats, convolve<5>, tap_gradient<5>};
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
