#pragma once

#include <cstdint>

#include <contactnet/kernels/pointwise.hpp>
#include <contactnet/kernels/workspace.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Mean and biased variance, each [groups, C]. One group spans the batch; N groups are one an
/// image.
struct Moments {
  Tensor mean;
  Tensor variance;
};

/// (x - mean) / sqrt(variance + epsilon) * gain, with gain [C]. The offset is an epilogue's bias.
struct Normalisation {
  Moments moments;
  Tensor gain;
  float epsilon = 1e-3F;
};

class NormalisationKernels {
 public:
  virtual ~NormalisationKernels() = default;

  virtual int64_t moments_workspace(int64_t groups, int64_t channels) = 0;
  virtual void moments(const Tensor& input, const Moments& result, Workspace workspace) = 0;
  virtual void normalise(const Tensor& input, const Normalisation& normalisation,
                         const Epilogue& epilogue, const Tensor& result) = 0;
  /// The input's gradient, where the moments are the input's own. Adds to the two totals, [C].
  virtual void normalise_gradient(const Tensor& input, const Tensor& output_gradient,
                                  const Normalisation& normalisation, const Tensor& gain_total,
                                  const Tensor& offset_total, const Tensor& result) = 0;

  /// Of sharpness * input, over the last axis. `sharpness` is positive. `result` may be `input`.
  virtual void softmax(const Tensor& input, float sharpness, const Tensor& result) = 0;
  /// `result` may be `output_gradient`.
  virtual void softmax_gradient(const Tensor& output, const Tensor& output_gradient,
                                float sharpness, const Tensor& result) = 0;
};

}  // namespace contactnet
