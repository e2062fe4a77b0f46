#pragma once

#include <contactnet/kernels/cuda/convolution_plan.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>
#include <contactnet/kernels/network.hpp>

namespace contactnet::cuda {

class GpuNetworkKernels final : public NetworkKernels {
 public:
  explicit GpuNetworkKernels(Gpu& gpu) : gpu_(gpu), plans_(gpu) {}

  // convolution.cpp
  std::unique_ptr<Filter> prepare_filter(const ConvolutionShape& shape, const Tensor& weights,
                                         FilterUse use, DType type) override;
  Tensor convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue) override;
  void add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                           const Tensor& output_gradient, const Tensor& total) override;

  // pointwise.cu
  Tensor convert(const Tensor& input, DType type) override;
  Tensor apply(const Tensor& input, const Epilogue& epilogue) override;
  Tensor normalise(const Tensor& input, const Normalisation& normalisation,
                   const Epilogue& epilogue) override;
  Tensor activation_gradient(Activation activation, const Tensor& output,
                             const Tensor& output_gradient) override;

  // channel_sums.cu
  void add_channel_sums(const Tensor& input, const Tensor& total) override;
  Moments moments(const Tensor& input, int64_t groups) override;
  Tensor normalise_gradient(const Tensor& input, const Tensor& output_gradient,
                            const Normalisation& normalisation, const Tensor& gain_total,
                            const Tensor& offset_total) override;

  // layout.cu
  void copy_channels(const Tensor& source, int64_t source_first, const Tensor& target,
                     int64_t target_first, int64_t count) override;
  Tensor repeat(const Tensor& input, int64_t times) override;
  Tensor sum_repeats(const Tensor& input, int64_t times) override;
  Tensor transpose(const Tensor& input) override;

  // pairs.cu
  Tensor outer_sum(const Tensor& input) override;
  Tensor outer_sum_gradient(const Tensor& output_gradient) override;
  Tensor symmetrise(const Tensor& input) override;

  // losses.cu
  Tensor softmax(const Tensor& input) override;
  Tensor softmax_gradient(const Tensor& output, const Tensor& output_gradient) override;
  Tensor add_loss(Loss loss, const Tensor& logits, const Tensor& targets, const Tensor& weights,
                  const Tensor& total) override;

  // vectors.cu
  void blend(float source_factor, const Tensor& source, float target_factor,
             const Tensor& target) override;
  double sum_of_squares(const Tensor& input) override;
  void adam(const AdamStep& step, const Tensor& gradient, const Tensor& weights, const Tensor& mean,
            const Tensor& square) override;

  // product.cpp
  Tensor multiply(const Tensor& left, const Tensor& right, Transpose transpose) override;

 private:
  /// output = epilogue(input), on the first output.dim(-1) channels of `input`, which may be
  /// `output` itself. `source` is the convolution that a bias with border cases belongs to.
  void finish(const Tensor& input, const Normalisation& normalisation, const Epilogue& epilogue,
              const ConvolutionShape& source, const Tensor& output);

  /// The activations, or a copy of them, on a 16-byte boundary and padded with zeros to `channels`.
  Tensor pad_channels(const Tensor& input, int64_t channels);
  /// cuDNN's filters are [outputs, height, width, inputs], here with padded channel counts.
  void pack_filter(const ConvolutionShape& shape, const Tensor& weights, FilterUse use,
                   const Tensor& packed);
  void add_packed_filter(const ConvolutionShape& shape, const Tensor& packed, const Tensor& total);

  Gpu& gpu_;
  ConvolutionPlans plans_;
};

}  // namespace contactnet::cuda
