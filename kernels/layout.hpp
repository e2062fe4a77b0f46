#pragma once

#include <cstdint>

#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Kernels that move values between channels, images, residues and pairs.
class LayoutKernels {
 public:
  virtual ~LayoutKernels() = default;

  /// Writes `count` channels of `source` into `target`. If that has some multiple of the images,
  /// each is written so many times in a row.
  virtual void copy_channels(const Tensor& source, int64_t source_first, const Tensor& target,
                             int64_t target_first, int64_t count) = 0;
  /// The gradient of that repetition: sums each run of images to one of the result's.
  virtual void sum_repeats(const Tensor& input, const Tensor& result) = 0;
  /// [B, M, N] to [B, N, M]. `result` may have any shape of that size.
  virtual void transpose(const Tensor& input, const Tensor& result) = 0;

  /// [N, 1, L, 2C] to [N, L, L, C]: result(i, j, c) = input(i, c) + input(j, C + c).
  virtual void outer_sum(const Tensor& input, const Tensor& result) = 0;
  virtual void outer_sum_gradient(const Tensor& output_gradient, const Tensor& result) = 0;
  /// The mean of (i, j) and (j, i) in [N, L, L, C]. It is its own gradient.
  virtual void symmetrise(const Tensor& input, const Tensor& result) = 0;
};

}  // namespace contactnet
