#pragma once

#include <cstdint>

#include <contactnet/kernels/backend.hpp>
#include <contactnet/kernels/cpu/workers.hpp>

namespace contactnet::cpu {

/// The CPU's activations are float32. The bodies are in the files of this folder.
template <typename Interface>
class Family : public Interface {
 public:
  explicit Family(const Workers& workers) : workers_(workers) {}

 protected:
  Workers workers_;
};

class CpuConvolution final : public Family<ConvolutionKernels> {
 public:
  using Family::Family;
  Filter prepare_filter(const ConvolutionShape& shape, const Tensor& weights, FilterUse use,
                        DType type) override;
  int64_t convolve_workspace(const ConvolutionShape& shape, const TensorSpec& input) override;
  void convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue,
                const Tensor& result, Workspace workspace) override;
  void add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                           const Tensor& output_gradient, const Tensor& total) override;
};

class CpuLayout final : public Family<LayoutKernels> {
 public:
  using Family::Family;
  void copy_channels(const Tensor& source, int64_t source_first, const Tensor& target,
                     int64_t target_first, int64_t count) override;
  void sum_repeats(const Tensor& input, const Tensor& result) override;
  void transpose(const Tensor& input, const Tensor& result) override;
  void outer_sum(const Tensor& input, const Tensor& result) override;
  void outer_sum_gradient(const Tensor& output_gradient, const Tensor& result) override;
  void symmetrise(const Tensor& input, const Tensor& result) override;
};

class CpuNormalisation final : public Family<NormalisationKernels> {
 public:
  using Family::Family;
  int64_t moments_workspace(int64_t groups, int64_t channels) override;
  void moments(const Tensor& input, const Moments& result, Workspace workspace) override;
  void normalise(const Tensor& input, const Normalisation& normalisation, const Epilogue& epilogue,
                 const Tensor& result) override;
  void normalise_gradient(const Tensor& input, const Tensor& output_gradient,
                          const Normalisation& normalisation, const Tensor& gain_total,
                          const Tensor& offset_total, const Tensor& result) override;
  void softmax(const Tensor& input, float sharpness, const Tensor& result) override;
  void softmax_gradient(const Tensor& output, const Tensor& output_gradient, float sharpness,
                        const Tensor& result) override;
};

class CpuPointwise final : public Family<PointwiseKernels> {
 public:
  using Family::Family;
  void convert(const Tensor& input, const Tensor& result) override;
  void apply(const Tensor& input, const Epilogue& epilogue, const Tensor& result) override;
  void activation_gradient(Activation activation, const Tensor& at, const Tensor& output_gradient,
                           const Tensor& result) override;
  void add_channel_sums(const Tensor& input, const Tensor& total) override;
  void activation_gradient_with_sums(Activation activation, const Tensor& at,
                                     const Tensor& output_gradient, const Tensor& result,
                                     const Tensor& total) override;
};

class CpuProduct final : public Family<ProductKernels> {
 public:
  using Family::Family;
  void multiply(const Matrices& left, const Matrices& right, const Matrices& result,
                ProductFactors factors) override;
};

class CpuTraining final : public Family<TrainingKernels> {
 public:
  using Family::Family;
  void add_loss(Loss loss, const Tensor& logits, const Tensor& targets, const Tensor& weights,
                const Tensor& total, const Tensor& gradient) override;
  void blend(float source_factor, const Tensor& source, float target_factor,
             const Tensor& target) override;
  double sum_of_squares(const Tensor& input) override;
  void decay(std::span<const WeightPart> parts, float factor, const Tensor& weights) override;
  void adam(std::span<const WeightPart> parts, const AdamStep& step, const Tensor& gradient,
            const Tensor& weights, const Tensor& mean, const Tensor& square) override;
  void muon(std::span<const WeightPart> parts, const MuonStep& step, const Tensor& gradient,
            const Tensor& weights, const Tensor& momentum) override;
};

}  // namespace contactnet::cpu
