// The transformer's operations on one token at a time. The products run in cuBLAS, on tensor cores
// for float16 matrices, and are summed in float32. Memory bandwidth limits the rest.

#include <cmath>

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/transformer/kernels.hpp>

namespace contactnet::cuda {
namespace {

__global__ void embed_kernel(int64_t count, const float* tokens, const float* table,
                             float vocabulary, int64_t width, float* output) {
  for (const int64_t index : thread_items(count)) {
    const float token = tokens[index / width];
    const bool known = token >= 0 && token < vocabulary;
    output[index] = known ? table[static_cast<int64_t>(token) * width + index % width] : NAN;
  }
}

__device__ float mean_over_warp(float sum, int64_t count) {
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(0xffffffffU, sum, distance);
  }
  return sum / static_cast<float>(count);
}

/// A warp takes a row, so `count` is warp_threads for each.
__global__ void normalise_rows_kernel(int64_t count, const float* input, const float* gain,
                                      const float* offset, float epsilon, int64_t width,
                                      float* output) {
  for (const int64_t item : thread_items(count)) {
    const int64_t start = item / warp_threads * width;
    const Strided channels{item % warp_threads, warp_threads, width};
    float sum = 0;
    for (const int64_t c : channels) sum += input[start + c];
    const float mean = mean_over_warp(sum, width);
    float squares = 0;
    for (const int64_t c : channels) {
      squares += (input[start + c] - mean) * (input[start + c] - mean);
    }
    const float scale = rsqrtf(mean_over_warp(squares, width) + epsilon);
    for (const int64_t c : channels) {
      output[start + c] = (input[start + c] - mean) * scale * gain[c] + offset[c];
    }
  }
}

}  // namespace

void GpuTransformer::embed(const Tensor& tokens, const Tensor& table, const Tensor& output) {
  launch(gpu_, embed_kernel, output.size(), tokens.data(), table.data(),
         static_cast<float>(table.dim(0)), table.dim(1), output.data());
}

void GpuTransformer::normalise_rows(const Tensor& input, const Tensor& gain, const Tensor& offset,
                                    float epsilon, const Tensor& output) {
  const int64_t width = input.dim(-1);
  launch(gpu_, normalise_rows_kernel, input.size() / width * warp_threads, input.data(),
         gain.data(), offset.data(), epsilon, width, output.data());
}

Tensor GpuTransformer::compress(const Tensor& matrix) {
  Tensor halves = gpu_.memory().empty(matrix.shape(), DType::float16);
  GpuPointwise(gpu_).convert(matrix, halves);
  return halves;
}

int64_t GpuTransformer::linear_workspace(int64_t rows, int64_t inputs) {
  return Workspace::bytes_for({{rows, inputs}, DType::float16});
}

void GpuTransformer::linear(const Tensor& input, const LinearTerms& terms, const Tensor& output,
                            Workspace workspace) {
  const int64_t rows = input.size() / input.dim(-1);
  Tensor left = input;
  if (terms.matrix.type() != input.type()) {
    left = workspace.take({input.shape(), terms.matrix.type()});
    GpuPointwise(gpu_).convert(input, left);
  }
  GpuProduct(gpu_).multiply(Matrices::of(left, rows, input.dim(-1)),
                            Matrices::of(terms.matrix).transposed(),
                            Matrices::of(output, rows, output.dim(-1)), {});
  const Tensor result = output.reshaped({1, 1, rows, output.dim(-1)});
  finish(gpu_, result, {}, {terms.bias, terms.shortcut, terms.activation}, {}, result);
}

}  // namespace contactnet::cuda
