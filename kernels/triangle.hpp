#pragma once

#include <cstdint>

#include <contactnet/kernels/workspace.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A Triangle layer and the Symmetrise after it in fewer passes, for a device on which each pass is
/// a launch. Other devices, and training, run those layers from the other families' kernels.
class TriangleKernels {
 public:
  virtual ~TriangleKernels() = default;

  virtual int64_t workspace(const TensorSpec& input) = 0;
  /// `input` is [N, L, L, 2C], the choices and then the values, and `result` [N, L, L, C].
  virtual void symmetric_triangle(const Tensor& input, float sharpness, const Tensor& result,
                                  Workspace workspace) = 0;
};

}  // namespace contactnet
