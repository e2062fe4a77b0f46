#pragma once

#include <memory>

#include <contactnet/kernels/cpu/workers.hpp>
#include <contactnet/kernels/network.hpp>

namespace contactnet::cpu {

/// Activations are float32. The bodies are in the files of this folder, by family.
class CpuNetworkKernels final : public NetworkKernels {
 public:
  explicit CpuNetworkKernels(const Workers& workers) : workers_(workers) {}

  Tensor convert(const Tensor& input, DType type) override;

  std::unique_ptr<Filter> prepare_filter(const ConvolutionShape& shape, const Tensor& weights,
                                         FilterUse use, DType type) override;
  Tensor convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue) override;
  void add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                           const Tensor& output_gradient, const Tensor& total) override;

  Tensor apply(const Tensor& input, const Epilogue& epilogue) override;
  Tensor activation_gradient(Activation activation, const Tensor& output,
                             const Tensor& output_gradient) override;
  void add_channel_sums(const Tensor& input, const Tensor& total) override;

  Moments moments(const Tensor& input, int64_t groups) override;
  Tensor normalise(const Tensor& input, const Normalisation& normalisation,
                   const Epilogue& epilogue) override;
  Tensor normalise_gradient(const Tensor& input, const Tensor& output_gradient,
                            const Normalisation& normalisation, const Tensor& gain_total,
                            const Tensor& offset_total) override;

  void copy_channels(const Tensor& source, int64_t source_first, const Tensor& target,
                     int64_t target_first, int64_t count) override;
  Tensor repeat(const Tensor& input, int64_t times) override;
  Tensor sum_repeats(const Tensor& input, int64_t times) override;

  Tensor outer_sum(const Tensor& input) override;
  Tensor outer_sum_gradient(const Tensor& output_gradient) override;
  Tensor symmetrise(const Tensor& input) override;

  Tensor softmax(const Tensor& input) override;
  Tensor softmax_gradient(const Tensor& output, const Tensor& output_gradient) override;

  Tensor transpose(const Tensor& input) override;
  Tensor multiply(const Tensor& left, const Tensor& right, Transpose transpose) override;

  Tensor add_loss(Loss loss, const Tensor& logits, const Tensor& targets, const Tensor& weights,
                  const Tensor& total) override;

  void blend(float source_factor, const Tensor& source, float target_factor,
             const Tensor& target) override;
  double sum_of_squares(const Tensor& input) override;
  void adam(const AdamStep& step, const Tensor& gradient, const Tensor& weights, const Tensor& mean,
            const Tensor& square) override;

 private:
  Workers workers_;
};

}  // namespace contactnet::cpu
