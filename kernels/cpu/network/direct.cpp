// result(y, x) = sum over taps of input(y + dy, x + dx) W(dy, dx): one small matrix product for
// each tap and run of pixels, read straight from the input. The limit is arithmetic, or for 1x1
// filters memory.

#include <algorithm>

#include <contactnet/kernels/cpu/network/convolution.hpp>
#include <contactnet/kernels/cpu/network/product.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/network/direct.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/epilogue-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t run_length = 48;

/// Neighbouring pixels of one row, which counts through all images.
struct Run {
  int64_t row;
  int64_t x;
  int64_t count;
};

int64_t run_count(const Tensor& input) {
  return input.dim(0) * input.dim(1) * divide_up(input.dim(2), run_length);
}

Run run_at(const Tensor& input, int64_t index) {
  const int64_t per_row = divide_up(input.dim(2), run_length);
  const int64_t x = index % per_row * run_length;
  return {index / per_row, x, std::min(run_length, input.dim(2) - x)};
}

/// Calls visit(tap, pixels, first, count) for each tap that reaches the image: the run's outputs
/// first..first + count read the input from `pixels` on.
template <typename Visit>
void for_each_tap(const ConvolutionShape& shape, const Tensor& input, const Run& run, Visit visit) {
  const int64_t height = input.dim(1);
  const int64_t width = input.dim(2);
  for (int tap = 0; tap < shape.height * shape.width; ++tap) {
    const int64_t dy = int64_t{tap / shape.width - shape.height / 2} * shape.dilation;
    const int64_t dx = int64_t{tap % shape.width - shape.width / 2} * shape.dilation;
    const int64_t y = run.row % height + dy;
    const int64_t first = std::max<int64_t>(0, -dx - run.x);
    const int64_t end = std::min(run.count, width - dx - run.x);
    if (y < 0 || y >= height || first >= end) continue;
    const int64_t pixel = (run.row + dy) * width + run.x + dx + first;
    visit(tap, input.data() + pixel * shape.inputs, first, end - first);
  }
}

/// The next run's values, if it is as long as this one.
Prefetch after(const float* start, int64_t count) {
  return {start + count, count};
}

Tensor keep_taps(const Workers&, const ConvolutionShape&, const Tensor& taps) {
  return taps;
}

int64_t scratch_floats(const ConvolutionShape& shape) {
  return run_length * padded(shape.outputs);
}

void convolve(const Workers& workers, const ConvolutionShape& shape, const Tensor& input,
              const Tensor& taps, const Epilogue& epilogue, const Tensor& result,
              const Tensor& scratch) {
  const int64_t columns = padded(shape.outputs);
  const bool many_taps = shape.height * shape.width > 1;
  const ResultWriter writer(result, epilogue, shape);
  const float* finished = (epilogue.shortcut ? epilogue.shortcut : result).data();
  parallel_ranges(workers.threads, run_count(input), [&](int part, int64_t begin, int64_t end) {
    float* sums = scratch.slice(part, 1).data();
    for (int64_t index = begin; index < end; ++index) {
      const Run run = run_at(input, index);
      const int64_t start = (run.row * input.dim(2) + run.x) * shape.outputs;
      const Prefetch finishing{finished + start, run.count * shape.outputs};
      if (many_taps) std::fill_n(sums, run.count * columns, 0.0F);
      for_each_tap(
          shape, input, run, [&](int tap, const float* pixels, int64_t first, int64_t count) {
            multiply_in_cache({.left = pixels,
                               .left_row_stride = shape.inputs,
                               .right = taps.data() + tap * shape.inputs * columns,
                               .result = sums + first * columns,
                               .rows = count,
                               .depth = shape.inputs,
                               .columns = columns,
                               .accumulate = many_taps,
                               .upcoming = {after(pixels, count * shape.inputs), finishing}});
          });
      writer.write({run.row, run.x, 1, run.count}, sums, run.count, columns);
    }
  });
}

Tensor tap_gradient(const Workers& workers, const ConvolutionShape& shape, const Tensor& input,
                    const Tensor& output_gradient) {
  const int64_t columns = padded(shape.outputs);
  const Tensor parts = workers.memory.zeros(
      {workers.threads, int64_t{shape.height} * shape.width, shape.inputs, columns});
  const Tensor scratch = workers.memory.zeros({workers.threads, run_length, columns});
  parallel_ranges(workers.threads, run_count(input), [&](int part, int64_t begin, int64_t end) {
    float* totals = parts.slice(part, 1).data();
    float* widened = scratch.slice(part, 1).data();
    for (int64_t index = begin; index < end; ++index) {
      const Run run = run_at(input, index);
      const float* source =
          output_gradient.data() + (run.row * input.dim(2) + run.x) * shape.outputs;
      const float* gradients = columns == shape.outputs ? source : widened;
      for (int64_t pixel = 0; pixel < run.count && gradients == widened; ++pixel) {
        for (int64_t c = 0; c < shape.outputs; c += lanes) {
          store(load(source + pixel * shape.outputs + c, shape.outputs - c),
                widened + pixel * columns + c);
        }
      }
      for_each_tap(shape, input, run,
                   [&](int tap, const float* pixels, int64_t first, int64_t count) {
                     multiply_in_cache({.left = pixels,
                                        .left_row_stride = 1,
                                        .left_depth_stride = shape.inputs,
                                        .right = gradients + first * columns,
                                        .result = totals + tap * shape.inputs * columns,
                                        .rows = shape.inputs,
                                        .depth = count,
                                        .columns = columns,
                                        .accumulate = true,
                                        .upcoming = {after(pixels, count * shape.inputs),
                                                     after(source, run.count * shape.outputs)}});
                   });
    }
  });
  return sum_parts(workers, parts);
}

}  // namespace

ConvolutionMethod direct_method() {
  return {keep_taps, scratch_floats, convolve, tap_gradient};
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(direct_method);

ConvolutionMethod direct_convolution() {
  return HWY_DYNAMIC_DISPATCH(direct_method)();
}

}  // namespace contactnet::cpu
#endif
