#include <contactnet/kernels/cpu/network/channels.hpp>
#include <contactnet/kernels/cpu/network/kernels.hpp>

namespace contactnet::cpu {

void CpuPointwise::apply(const Tensor& input, const Epilogue& epilogue, const Tensor& result) {
  combine_channels(workers_, {input}, {}, epilogue, result);
}

void CpuPointwise::activation_gradient(Activation activation, const Tensor& at,
                                       const Tensor& output_gradient, const Tensor& result) {
  multiply_by_slope(workers_, activation, at, output_gradient, result);
}

void CpuPointwise::activation_gradient_with_sums(Activation activation, const Tensor& at,
                                                 const Tensor& output_gradient,
                                                 const Tensor& result, const Tensor& total) {
  const std::vector<double> sums =
      multiply_by_slope(workers_, activation, at, output_gradient, result);
  for (int64_t c = 0; c < total.size(); ++c) total.data()[c] += static_cast<float>(sums[c]);
}

void CpuPointwise::add_channel_sums(const Tensor& input, const Tensor& total) {
  const ChannelSums sums = sum_channels(workers_, {input}, {input});
  for (int64_t c = 0; c < total.size(); ++c) total.data()[c] += static_cast<float>(sums.first[c]);
}

}  // namespace contactnet::cpu
