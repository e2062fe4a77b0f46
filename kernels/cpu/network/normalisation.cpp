#include <algorithm>
#include <cmath>
#include <vector>

#include <contactnet/kernels/cpu/network/channels.hpp>
#include <contactnet/kernels/cpu/network/kernels.hpp>

namespace contactnet::cpu {
namespace {

/// The images that share one row of moments.
Tensor group_of(const Tensor& images, int64_t group, int64_t groups) {
  if (!images) return {};
  const int64_t count = images.dim(0) / groups;
  return images.slice(group * count, count);
}

float inverse_deviation(const Normalisation& normalisation, int64_t index) {
  return 1 / std::sqrt(normalisation.moments.variance.data()[index] + normalisation.epsilon);
}

}  // namespace

int64_t CpuNormalisation::moments_workspace(int64_t, int64_t) {
  return 0;
}

void CpuNormalisation::moments(const Tensor& input, const Moments& result, Workspace) {
  const int64_t channels = input.dim(-1);
  const int64_t groups = result.mean.size() / channels;
  for (int64_t group = 0; group < groups; ++group) {
    // Measuring from one of the pixels keeps a large mean from swamping the variance.
    const Tensor images = group_of(input, group, groups);
    const float* centre = images.data() + pixel_count(images) / 2 * channels;
    const ChannelSums sums = sum_channels(workers_, {images, centre}, {images, centre});
    const auto pixels = static_cast<double>(pixel_count(images));
    for (int64_t c = 0; c < channels; ++c) {
      const double mean = sums.first[c] / pixels;
      const double variance = std::max(sums.product[c] / pixels - mean * mean, 0.0);
      result.mean.data()[group * channels + c] = static_cast<float>(centre[c] + mean);
      result.variance.data()[group * channels + c] = static_cast<float>(variance);
    }
  }
}

void CpuNormalisation::normalise(const Tensor& input, const Normalisation& normalisation,
                                 const Epilogue& epilogue, const Tensor& result) {
  const int64_t channels = input.dim(-1);
  const int64_t groups = normalisation.moments.mean.size() / channels;
  std::vector<float> factors(channels);
  Epilogue centred = epilogue;
  centred.bias = Tensor::zeros({channels});
  for (int64_t group = 0; group < groups; ++group) {
    for (int64_t c = 0; c < channels; ++c) {
      const int64_t index = group * channels + c;
      factors[c] = normalisation.gain.data()[c] * inverse_deviation(normalisation, index);
      centred.bias.data()[c] = (epilogue.bias ? epilogue.bias.data()[c] : 0) -
                               normalisation.moments.mean.data()[index] * factors[c];
    }
    centred.shortcut = group_of(epilogue.shortcut, group, groups);
    combine_channels(workers_, {group_of(input, group, groups), factors.data()}, {}, centred,
                     group_of(result, group, groups));
  }
}

// With z the normalised input: dx = gain / deviation * (dy - mean(dy) - z mean(dy z)).
void CpuNormalisation::normalise_gradient(const Tensor& input, const Tensor& output_gradient,
                                          const Normalisation& normalisation,
                                          const Tensor& gain_total, const Tensor& offset_total,
                                          const Tensor& result) {
  const int64_t channels = input.dim(-1);
  const int64_t groups = normalisation.moments.mean.size() / channels;
  std::vector<float> gradient_factors(channels);
  std::vector<float> input_factors(channels);
  const Tensor constant = Tensor::zeros({channels});
  for (int64_t group = 0; group < groups; ++group) {
    const Tensor images = group_of(input, group, groups);
    const Tensor gradient = group_of(output_gradient, group, groups);
    const float* mean = normalisation.moments.mean.data() + group * channels;
    const ChannelSums sums = sum_channels(workers_, {gradient}, {images, mean});
    const auto pixels = static_cast<float>(pixel_count(images));
    for (int64_t c = 0; c < channels; ++c) {
      const float inverse = inverse_deviation(normalisation, group * channels + c);
      const float gain_gradient = static_cast<float>(sums.product[c]) * inverse;
      const auto offset_gradient = static_cast<float>(sums.first[c]);
      gain_total.data()[c] += gain_gradient;
      offset_total.data()[c] += offset_gradient;
      gradient_factors[c] = normalisation.gain.data()[c] * inverse;
      input_factors[c] = -gradient_factors[c] * inverse * gain_gradient / pixels;
      constant.data()[c] =
          -gradient_factors[c] * offset_gradient / pixels - input_factors[c] * mean[c];
    }
    combine_channels(workers_, {gradient, gradient_factors.data()}, {images, input_factors.data()},
                     {.bias = constant}, group_of(result, group, groups));
  }
}

}  // namespace contactnet::cpu
