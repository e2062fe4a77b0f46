#include <contactnet/kernels/cuda/vectors.hpp>

#include <array>

#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/kernels.hpp>

namespace contactnet::cuda {
namespace {

struct Terms {
  static constexpr int most = 32;

  int count;
  float factors[most];
  const float* vectors[most];
};

__global__ void combine_kernel(int64_t size, Terms terms, float* result) {
  for (const int64_t index : thread_items(size)) {
    float sum = 0;
    for (int k = 0; k < terms.count; ++k) sum += terms.factors[k] * terms.vectors[k][index];
    result[index] = sum;
  }
}

__global__ void dot_kernel(int64_t size, const float* first, const float* second, double* total) {
  double sum = 0;
  for (const int64_t index : thread_items(size)) sum += double{first[index]} * second[index];
  add_from_all_threads(total, sum);
}

}  // namespace

std::vector<double> dot_products(Gpu& gpu, const Tensor& vector, std::span<const Tensor> others) {
  const Tensor totals = gpu.zeros_of<double>(std::ssize(others));
  for (size_t k = 0; k < others.size(); ++k) {
    launch(gpu, dot_kernel, vector.size(), vector.data(), others[k].data(),
           totals.data<double>() + k);
  }
  const Tensor host = gpu.memory().to_host(totals);
  return {host.data<double>(), host.data<double>() + others.size()};
}

void combine(Gpu& gpu, std::span<const float> factors, std::span<const Tensor> vectors,
             const Tensor& result) {
  if (vectors.size() > Terms::most) throw Error("too many vectors to combine at once");
  Terms terms{.count = static_cast<int>(vectors.size())};
  for (int k = 0; k < terms.count; ++k) {
    terms.factors[k] = factors[k];
    terms.vectors[k] = vectors[k].data();
  }
  launch(gpu, combine_kernel, result.size(), terms, result.data());
}

void GpuTraining::blend(float source_factor, const Tensor& source, float target_factor,
                        const Tensor& target) {
  combine(gpu_, std::array{source_factor, target_factor}, std::array{source, target}, target);
}

double GpuTraining::sum_of_squares(const Tensor& input) {
  return dot_products(gpu_, input, {&input, 1})[0];
}

}  // namespace contactnet::cuda
