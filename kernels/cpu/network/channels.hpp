#pragma once

#include <vector>

#include <contactnet/kernels/cpu/workers.hpp>
#include <contactnet/kernels/pointwise.hpp>

namespace contactnet::cpu {

/// A tensor with one number for each channel. Null factors mean 1, and null centres 0.
struct ChannelOperand {
  Tensor tensor;
  const float* per_channel = nullptr;
};

/// result = epilogue(first * its factors + second * its factors). `second` may be absent.
void combine_channels(const Workers& workers, const ChannelOperand& first,
                      const ChannelOperand& second, const Epilogue& epilogue, const Tensor& result);

struct ChannelSums {
  std::vector<double> first;
  std::vector<double> product;
};

/// For each channel, the sums of (first - its centre) and of that times (second - its centre).
ChannelSums sum_channels(const Workers& workers, const ChannelOperand& first,
                         const ChannelOperand& second);

/// Returns the sum of each of the result's channels.
std::vector<double> multiply_by_slope(const Workers& workers, Activation activation,
                                      const Tensor& at, const Tensor& output_gradient,
                                      const Tensor& result);

}  // namespace contactnet::cpu
