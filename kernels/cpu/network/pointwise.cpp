#include <contactnet/kernels/cpu/backend.hpp>
#include <contactnet/kernels/cpu/network/channels.hpp>
#include <contactnet/kernels/cpu/network/kernels.hpp>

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

std::unique_ptr<NetworkKernels> make_network_kernels(Memory& memory, int threads) {
  return std::make_unique<CpuNetworkKernels>(Workers{memory, threads});
}

}  // namespace contactnet::cpu
