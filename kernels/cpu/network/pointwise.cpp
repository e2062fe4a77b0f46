#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/kernels/cpu/backend.hpp>
#include <contactnet/kernels/cpu/network/channels.hpp>
#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>

namespace contactnet::cpu {

Tensor CpuNetworkKernels::apply(const Tensor& input, const Epilogue& epilogue) {
  Tensor result = workers_.memory.empty(input.shape());
  combine_channels(workers_, {input}, {}, epilogue, result);
  return result;
}

Tensor CpuNetworkKernels::activation_gradient(Activation activation, const Tensor& output,
                                              const Tensor& output_gradient) {
  Tensor result = workers_.memory.empty(output.shape());
  multiply_by_slope(workers_, activation, output, output_gradient, result);
  return result;
}

void CpuNetworkKernels::add_channel_sums(const Tensor& input, const Tensor& total) {
  const ChannelSums sums = sum_channels(workers_, {input}, {input});
  for (int64_t c = 0; c < total.size(); ++c) total.data()[c] += static_cast<float>(sums.first[c]);
}

Tensor CpuNetworkKernels::softmax(const Tensor& input) {
  Tensor result = workers_.memory.empty(input.shape());
  const int64_t channels = input.dim(-1);
  parallel_ranges(workers_.threads, pixel_count(input), [&](int, int64_t begin, int64_t end) {
    for (int64_t at = begin * channels; at < end * channels; at += channels) {
      const float* logits = input.data() + at;
      const float largest = *std::max_element(logits, logits + channels);
      float* shares = result.data() + at;
      float sum = 0;
      for (int64_t c = 0; c < channels; ++c) sum += shares[c] = std::exp(logits[c] - largest);
      for (int64_t c = 0; c < channels; ++c) shares[c] /= sum;
    }
  });
  return result;
}

Tensor CpuNetworkKernels::softmax_gradient(const Tensor& output, const Tensor& output_gradient) {
  Tensor result = workers_.memory.empty(output.shape());
  const int64_t channels = output.dim(-1);
  for (int64_t at = 0; at < output.size(); at += channels) {
    const float* shares = output.data() + at;
    const float* gradient = output_gradient.data() + at;
    const float mean = std::inner_product(shares, shares + channels, gradient, 0.0F);
    for (int64_t c = 0; c < channels; ++c) result.data()[at + c] = shares[c] * (gradient[c] - mean);
  }
  return result;
}

std::unique_ptr<NetworkKernels> make_network_kernels(Memory& memory, int threads) {
  return std::make_unique<CpuNetworkKernels>(Workers{memory, threads});
}

}  // namespace contactnet::cpu
