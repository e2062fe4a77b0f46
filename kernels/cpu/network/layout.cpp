// Kernels that move values between channels, images, residues and pairs.

#include <cblas.h>

#include <algorithm>

#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>

namespace contactnet::cpu {

void CpuLayout::copy_channels(const Tensor& source, int64_t source_first, const Tensor& target,
                              int64_t target_first, int64_t count) {
  const int64_t source_stride = source.dim(-1);
  const int64_t target_stride = target.dim(-1);
  const int64_t times = target.dim(0) / source.dim(0);
  const int64_t pixels = pixel_count(source) / source.dim(0);
  const float* from = source.data() + source_first;
  float* to = target.data() + target_first;
  parallel_ranges(workers_.threads, pixels,
                  [=, images = target.dim(0)](int, int64_t begin, int64_t end) {
                    for (int64_t image = 0; image < images; ++image) {
                      const int64_t source_start = image / times * pixels;
                      for (int64_t pixel = begin; pixel < end; ++pixel) {
                        std::copy_n(from + (source_start + pixel) * source_stride, count,
                                    to + (image * pixels + pixel) * target_stride);
                      }
                    }
                  });
}

void CpuLayout::sum_repeats(const Tensor& input, const Tensor& result) {
  const int64_t times = input.dim(0) / result.dim(0);
  const int64_t size = input.size() / input.dim(0);
  workers_.memory.clear(result);
  parallel_ranges(workers_.threads, size, [&](int, int64_t begin, int64_t end) {
    for (int64_t image = 0; image < input.dim(0); ++image) {
      const float* values = input.data() + image * size;
      float* sums = result.data() + image / times * size;
      for (int64_t at = begin; at < end; ++at) sums[at] += values[at];
    }
  });
}

void CpuLayout::outer_sum(const Tensor& input, const Tensor& result) {
  const int64_t length = input.dim(2);
  const int64_t channels = input.dim(3) / 2;
  parallel_tasks(workers_.threads, input.dim(0) * length, [&](int, int64_t row) {
    const float* first = input.data() + row * 2 * channels;
    const float* second = input.data() + (row - row % length) * 2 * channels + channels;
    float* pair = result.data() + row * length * channels;
    for (int64_t j = 0; j < length; ++j, second += 2 * channels, pair += channels) {
      for (int64_t c = 0; c < channels; ++c) pair[c] = first[c] + second[c];
    }
  });
}

void CpuLayout::outer_sum_gradient(const Tensor& output_gradient, const Tensor& result) {
  const int64_t length = output_gradient.dim(1);
  const int64_t channels = output_gradient.dim(3);
  workers_.memory.clear(result);
  parallel_tasks(workers_.threads, output_gradient.dim(0), [&](int, int64_t image) {
    const float* pair = output_gradient.slice(image, 1).data();
    float* residues = result.slice(image, 1).data();
    for (int64_t i = 0; i < length; ++i) {
      float* first = residues + i * 2 * channels;
      for (int64_t j = 0; j < length; ++j, pair += channels) {
        float* second = residues + j * 2 * channels + channels;
        for (int64_t c = 0; c < channels; ++c) first[c] += pair[c];
        for (int64_t c = 0; c < channels; ++c) second[c] += pair[c];
      }
    }
  });
}

void CpuLayout::symmetrise(const Tensor& input, const Tensor& result) {
  const int64_t length = input.dim(1);
  const int64_t channels = input.dim(3);
  const float* pairs = input.data();
  float* means = result.data();
  // A band of rows at a time, so that the mirrored pixels are read in runs.
  constexpr int64_t band = 8;
  const int64_t bands = divide_up(length, band);
  parallel_tasks(workers_.threads, input.dim(0) * bands, [=](int, int64_t task) {
    const int64_t image = task / bands * length * length;
    const int64_t top = task % bands * band;
    for (int64_t j = top; j < length; ++j) {
      for (int64_t i = top; i < std::min(top + band, j + 1); ++i) {
        const int64_t at = (image + i * length + j) * channels;
        const int64_t mirror = (image + j * length + i) * channels;
#pragma omp simd
        for (int64_t c = 0; c < channels; ++c)
          means[at + c] = means[mirror + c] = (pairs[at + c] + pairs[mirror + c]) / 2;
      }
    }
  });
}

void CpuLayout::transpose(const Tensor& input, const Tensor& result) {
  constexpr int64_t tile = 256;
  const int64_t rows = input.dim(1);
  const int64_t columns = input.dim(2);
  const int64_t across = divide_up(columns, tile);
  const int64_t tiles = divide_up(rows, tile) * across;
  parallel_ranges(workers_.threads, input.dim(0) * tiles, [&](int, int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t matrix = task / tiles * rows * columns;
      const int64_t row = task % tiles / across * tile;
      const int64_t column = task % across * tile;
      cblas_somatcopy(CblasRowMajor, CblasTrans, static_cast<int>(std::min(tile, rows - row)),
                      static_cast<int>(std::min(tile, columns - column)), 1,
                      input.data() + matrix + row * columns + column, static_cast<int>(columns),
                      result.data() + matrix + column * rows + row, static_cast<int>(rows));
    }
  });
}

}  // namespace contactnet::cpu
