// Kernels that move values between channels, images, residues and pairs.

#include <cblas.h>

#include <algorithm>

#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>

namespace contactnet::cpu {

void CpuNetworkKernels::copy_channels(const Tensor& source, int64_t source_first,
                                      const Tensor& target, int64_t target_first, int64_t count) {
  const int64_t source_stride = source.dim(-1);
  const int64_t target_stride = target.dim(-1);
  parallel_ranges(workers_.threads, pixel_count(source), [&](int, int64_t begin, int64_t end) {
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      std::copy_n(source.data() + pixel * source_stride + source_first, count,
                  target.data() + pixel * target_stride + target_first);
    }
  });
}

Tensor CpuNetworkKernels::repeat(const Tensor& input, int64_t times) {
  Tensor result =
      workers_.memory.empty({input.dim(0) * times, input.dim(1), input.dim(2), input.dim(3)});
  const int64_t size = input.size() / input.dim(0);
  parallel_tasks(workers_.threads, result.dim(0), [&](int, int64_t image) {
    std::copy_n(input.data() + image / times * size, size, result.data() + image * size);
  });
  return result;
}

Tensor CpuNetworkKernels::sum_repeats(const Tensor& input, int64_t times) {
  Tensor result =
      workers_.memory.zeros({input.dim(0) / times, input.dim(1), input.dim(2), input.dim(3)});
  for (int64_t image = 0; image < input.dim(0); ++image) {
    blend(1, input.slice(image, 1), 1, result.slice(image / times, 1));
  }
  return result;
}

Tensor CpuNetworkKernels::outer_sum(const Tensor& input) {
  const int64_t length = input.dim(2);
  const int64_t channels = input.dim(3) / 2;
  Tensor result = workers_.memory.empty({input.dim(0), length, length, channels});
  parallel_tasks(workers_.threads, input.dim(0) * length, [&](int, int64_t row) {
    const float* first = input.data() + row * 2 * channels;
    const float* second = input.data() + (row - row % length) * 2 * channels + channels;
    float* pair = result.data() + row * length * channels;
    for (int64_t j = 0; j < length; ++j, second += 2 * channels, pair += channels) {
      for (int64_t c = 0; c < channels; ++c) pair[c] = first[c] + second[c];
    }
  });
  return result;
}

Tensor CpuNetworkKernels::outer_sum_gradient(const Tensor& output_gradient) {
  const int64_t length = output_gradient.dim(1);
  const int64_t channels = output_gradient.dim(3);
  Tensor result = workers_.memory.zeros({output_gradient.dim(0), 1, length, 2 * channels});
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
  return result;
}

Tensor CpuNetworkKernels::symmetrise(const Tensor& input) {
  const int64_t length = input.dim(1);
  const int64_t channels = input.dim(3);
  Tensor result = workers_.memory.empty(input.shape());
  parallel_ranges(workers_.threads, input.dim(0) * length, [&](int, int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t i = row % length;
      for (int64_t j = 0; j < length; ++j) {
        const int64_t at = (row * length + j) * channels;
        const float* mirrored = input.data() + ((row - i + j) * length + i) * channels;
        for (int64_t c = 0; c < channels; ++c) {
          result.data()[at + c] = (input.data()[at + c] + mirrored[c]) / 2;
        }
      }
    }
  });
  return result;
}

Tensor CpuNetworkKernels::transpose(const Tensor& input) {
  constexpr int64_t tile = 256;
  const int64_t rows = input.dim(1);
  const int64_t columns = input.dim(2);
  const int64_t across = divide_up(columns, tile);
  const int64_t tiles = divide_up(rows, tile) * across;
  Tensor result = workers_.memory.empty({input.dim(0), columns, rows});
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
  return result;
}

Tensor CpuNetworkKernels::multiply(const Tensor& left, const Tensor& right, Transpose transpose) {
  const bool left_transposed = transpose == Transpose::left;
  const bool right_transposed = transpose == Transpose::right;
  const auto rows = static_cast<int>(left.dim(left_transposed ? 2 : 1));
  const auto depth = static_cast<int>(left.dim(left_transposed ? 1 : 2));
  const auto columns = static_cast<int>(right.dim(right_transposed ? 1 : 2));
  Tensor result = workers_.memory.empty({left.dim(0), rows, columns});
  // Inside a parallel loop BLAS keeps to one thread, which suits many small products.
  const BlasThreads scope(workers_.threads);
  parallel_tasks(workers_.threads, left.dim(0), [&](int, int64_t index) {
    cblas_sgemm(CblasRowMajor, left_transposed ? CblasTrans : CblasNoTrans,
                right_transposed ? CblasTrans : CblasNoTrans, rows, columns, depth, 1,
                left.data() + index * rows * depth, static_cast<int>(left.dim(2)),
                right.data() + index * depth * columns, static_cast<int>(right.dim(2)), 0,
                result.data() + index * rows * columns, columns);
  });
  return result;
}

}  // namespace contactnet::cpu
