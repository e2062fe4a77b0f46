#include <contactnet/kernels/cpu/network/convolution.hpp>

#include <algorithm>
#include <utility>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>

namespace contactnet::cpu {
namespace {

ConvolutionMethod method_for(const ConvolutionShape& shape) {
  const bool winograd = shape.height == shape.width && (shape.width == 3 || shape.width == 5);
  return winograd ? winograd_convolution(shape.width) : direct_convolution();
}

/// `shape` is the convolution that will be run, whose channels are already exchanged for a
/// gradient.
Tensor padded_taps(Memory& memory, const ConvolutionShape& shape, const float* weights,
                   FilterUse use) {
  const int64_t taps = int64_t{shape.height} * shape.width;
  const int64_t columns = padded(shape.outputs);
  Tensor result = memory.zeros({taps, shape.inputs, columns});
  for (int64_t tap = 0; tap < taps; ++tap) {
    for (int64_t in = 0; in < shape.inputs; ++in) {
      float* row = result.data() + (tap * shape.inputs + in) * columns;
      if (use == FilterUse::forward) {
        std::copy_n(weights + (tap * shape.inputs + in) * shape.outputs, shape.outputs, row);
        continue;
      }
      const float* column = weights + (taps - 1 - tap) * shape.inputs * shape.outputs + in;
      for (int64_t out = 0; out < shape.outputs; ++out) row[out] = column[out * shape.inputs];
    }
  }
  return result;
}

}  // namespace

Tensor sum_parts(const Workers& workers, const Tensor& parts) {
  Tensor total = parts.slice(0, 1).reshaped({parts.shape().begin() + 1, parts.shape().end()});
  float* sums = total.data();
  parallel_ranges(workers.threads, total.size(), [&](int, int64_t begin, int64_t end) {
    for (int64_t part = 1; part < parts.dim(0); ++part) {
      const float* values = sums + part * total.size();
      for (int64_t at = begin; at < end; ++at) sums[at] += values[at];
    }
  });
  return total;
}

Filter CpuConvolution::prepare_filter(const ConvolutionShape& shape, const Tensor& weights,
                                      FilterUse use, DType type) {
  if (type != DType::float32) throw Error("the CPU computes in float32 only");
  Filter filter{shape};
  if (use == FilterUse::input_gradient) std::swap(filter.shape.inputs, filter.shape.outputs);
  const Tensor taps = padded_taps(workers_.memory, filter.shape, weights.data(), use);
  filter.packed = method_for(shape).pack(workers_, filter.shape, taps);
  return filter;
}

int64_t CpuConvolution::convolve_workspace(const ConvolutionShape& shape, const TensorSpec&) {
  return Workspace::bytes_for(workers_.scratch(method_for(shape).scratch_floats(shape)));
}

void CpuConvolution::convolve(const Tensor& input, const Filter& filter, const Epilogue& epilogue,
                              const Tensor& result, Workspace workspace) {
  const ConvolutionMethod method = method_for(filter.shape);
  const Tensor scratch = workspace.take(workers_.scratch(method.scratch_floats(filter.shape)));
  method.convolve(workers_, filter.shape, input, filter.packed, epilogue, result, scratch);
}

void CpuConvolution::add_filter_gradient(const ConvolutionShape& shape, const Tensor& input,
                                         const Tensor& output_gradient, const Tensor& total) {
  const Tensor taps = method_for(shape).tap_gradient(workers_, shape, input, output_gradient);
  for (int64_t row = 0; row < pixel_count(taps); ++row) {
    const float* values = taps.data() + row * padded(shape.outputs);
    float* sums = total.data() + row * shape.outputs;
    for (int64_t out = 0; out < shape.outputs; ++out) sums[out] += values[out];
  }
}

}  // namespace contactnet::cpu
