// Single passes over activations. The limit is memory.

#include <contactnet/kernels/cpu/network/channels.hpp>

#include <algorithm>

#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/network/channels.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/epilogue-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

/// Few enough pixels to stay in the first-level cache, and to sum exactly enough in float32.
constexpr int64_t run_length = 32;

void combine_run(const ChannelOperand& first, const ChannelOperand& second, int64_t pixel,
                 int64_t count, int64_t channels, float* sums) {
  const float* a = first.tensor.data() + pixel * channels;
  const float* b = second.tensor ? second.tensor.data() + pixel * channels : nullptr;
  const float* a_factors = first.per_channel;
  const float* b_factors = second.per_channel;
  for (int64_t at = 0; at < count * channels; at += channels) {
    for (int64_t c = 0; c < channels; c += lanes) {
      const int64_t left = channels - c;
      Vector sum = load(a + at + c, left) * load_or(a_factors, c, left, 1);
      if (b != nullptr)
        sum = hn::MulAdd(load(b + at + c, left), load_or(b_factors, c, left, 1), sum);
      store(sum, sums + at + c, left);
    }
  }
}

void sum_run(const ChannelOperand& first, const ChannelOperand& second, int64_t pixel,
             int64_t count, int64_t channels, ChannelSums& totals) {
  const float* a = first.tensor.data() + pixel * channels;
  const float* b = second.tensor.data() + pixel * channels;
  for (int64_t at = 0; at < count * channels; at += channel_block) {
    __builtin_prefetch(a + count * channels + at, 0, 2);
    __builtin_prefetch(b + count * channels + at, 0, 2);
  }
  for (int64_t c = 0; c < channels; c += lanes) {
    const int64_t left = channels - c;
    const Vector a_centre = load_or(first.per_channel, c, left, 0);
    const Vector b_centre = load_or(second.per_channel, c, left, 0);
    Vector sum = splat(0);
    Vector product = splat(0);
    for (int64_t at = c; at < count * channels; at += channels) {
      const Vector centred = load(a + at, left) - a_centre;
      sum += centred;
      product = hn::MulAdd(centred, load(b + at, left) - b_centre, product);
    }
    float sums[lanes];
    float products[lanes];
    store(sum, sums);
    store(product, products);
    for (int64_t lane = 0; lane < lanes; ++lane) totals.first[c + lane] += sums[lane];
    for (int64_t lane = 0; lane < lanes; ++lane) totals.product[c + lane] += products[lane];
  }
}

template <Activation Kind>
void slope_run(const float* values, const float* gradient, float* result, int64_t count,
               int64_t channels, double* totals) {
  for (int64_t c = 0; c < channels; c += lanes) {
    const int64_t left = channels - c;
    Vector sum = splat(0);
    // The run is read across its lines, so the next one is fetched in order meanwhile.
    int64_t ahead = count * (channels + c);
    for (int64_t at = c; at < count * channels; at += channels, ahead += lanes) {
      __builtin_prefetch(values + ahead, 0, 3);
      __builtin_prefetch(gradient + ahead, 0, 3);
      const Vector product =
          activation_slope<Kind>(load(values + at, left)) * load(gradient + at, left);
      store(product, result + at, left);
      sum += product;
    }
    float sums[lanes];
    store(sum, sums);
    for (int64_t lane = 0; lane < lanes; ++lane) totals[c + lane] += sums[lane];
  }
}

}  // namespace

void combine(const Workers& workers, const ChannelOperand& first, const ChannelOperand& second,
             const Epilogue& epilogue, const Tensor& result) {
  const int64_t channels = result.dim(-1);
  const int64_t pixels = pixel_count(result);
  const ResultWriter writer(result.reshaped({1, 1, pixels, channels}), epilogue);
  const bool unchanged = first.per_channel == nullptr && !second.tensor;
  parallel_ranges(workers.threads, pixels, [&](int, int64_t begin, int64_t end) {
    for (int64_t pixel = begin; pixel < end; pixel += run_length) {
      const int64_t count = std::min(run_length, end - pixel);
      float* sums = result.data() + pixel * channels;
      if (!unchanged) combine_run(first, second, pixel, count, channels, sums);
      writer.write({0, pixel, 1, count}, unchanged ? first.tensor.data() + pixel * channels : sums,
                   count, channels);
    }
  });
}

ChannelSums sum(const Workers& workers, const ChannelOperand& first, const ChannelOperand& second) {
  const int64_t channels = first.tensor.dim(-1);
  const std::vector<double> zeros(padded(channels));
  std::vector<ChannelSums> parts(workers.threads);
  parallel_ranges(
      workers.threads, pixel_count(first.tensor), [&](int part, int64_t begin, int64_t end) {
        ChannelSums totals{zeros, zeros};
        for (int64_t pixel = begin; pixel < end; pixel += run_length) {
          sum_run(first, second, pixel, std::min(run_length, end - pixel), channels, totals);
        }
        parts[part] = std::move(totals);
      });
  ChannelSums totals{zeros, zeros};
  for (const ChannelSums& part : parts) {
    for (int64_t c = 0; c < channels; ++c) {
      totals.first[c] += part.first[c];
      totals.product[c] += part.product[c];
    }
  }
  return totals;
}

std::vector<double> slope(const Workers& workers, Activation activation, const Tensor& at,
                          const Tensor& output_gradient, const Tensor& result) {
  auto* run = with_activation(activation, []<Activation Kind>() { return &slope_run<Kind>; });
  const int64_t channels = at.dim(-1);
  std::vector<std::vector<double>> parts(workers.threads);
  parallel_ranges(workers.threads, pixel_count(at), [&](int part, int64_t begin, int64_t end) {
    parts[part].resize(padded(channels));
    for (int64_t pixel = begin; pixel < end; pixel += run_length) {
      const int64_t first = pixel * channels;
      run(at.data() + first, output_gradient.data() + first, result.data() + first,
          std::min(run_length, end - pixel), channels, parts[part].data());
    }
  });
  std::vector<double> totals(channels);
  for (const std::vector<double>& part : parts) {
    for (int64_t c = 0; c < channels; ++c) totals[c] += part[c];
  }
  return totals;
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(combine);
HWY_EXPORT(sum);
HWY_EXPORT(slope);

void combine_channels(const Workers& workers, const ChannelOperand& first,
                      const ChannelOperand& second, const Epilogue& epilogue,
                      const Tensor& result) {
  HWY_DYNAMIC_DISPATCH(combine)(workers, first, second, epilogue, result);
}

ChannelSums sum_channels(const Workers& workers, const ChannelOperand& first,
                         const ChannelOperand& second) {
  return HWY_DYNAMIC_DISPATCH(sum)(workers, first, second);
}

std::vector<double> multiply_by_slope(const Workers& workers, Activation activation,
                                      const Tensor& at, const Tensor& output_gradient,
                                      const Tensor& result) {
  return HWY_DYNAMIC_DISPATCH(slope)(workers, activation, at, output_gradient, result);
}

}  // namespace contactnet::cpu
#endif
