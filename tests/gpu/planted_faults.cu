// Usage: planted_faults FAULT. Sums neighbours' values on the GPU with one mistake in the way that
// it does so, or "none", and exits with 0 if the sums are right.

#include <cuda_runtime.h>

#include <array>
#include <numeric>
#include <string_view>

namespace {

constexpr int threads = 64;
constexpr int blocks = 2;

struct Mistakes {
  bool no_first_barrier;
  bool no_second_barrier;
  bool barrier_in_branch;
  bool past_the_end;
  bool misaligned;
};

/// Adds, twice over, the value of the thread that is a warp further round the block.
__global__ void neighbours_kernel(Mistakes mistakes, const float* values, float* sums) {
  __shared__ float shared[threads];
  const int index = blockIdx.x * threads + threadIdx.x;
  for (int round = 1; round <= 2; ++round) {
    shared[threadIdx.x] = round * values[index];
    if (!mistakes.no_first_barrier) __syncthreads();
    sums[index] += shared[(threadIdx.x + 32) % threads];
    if (!mistakes.no_second_barrier) __syncthreads();
  }
  if (mistakes.barrier_in_branch && threadIdx.x == 0) __syncthreads();
  if (mistakes.past_the_end) sums[blocks * threads] = 0;
  if (mistakes.misaligned) sums[index] += 0 * reinterpret_cast<const float4*>(values + 1)->x;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view fault = argc == 2 ? argv[1] : "";
  std::array<float, blocks * threads> values{};
  std::array<float, blocks * threads> sums{};
  std::iota(values.begin(), values.end(), 1.0F);

  cudaLaunchConfig_t config{.gridDim = blocks, .blockDim = threads};
  cudaStreamCreateWithFlags(&config.stream, cudaStreamNonBlocking);
  float* device_values = nullptr;
  float* device_sums = nullptr;
  cudaMalloc(&device_values, sizeof values);
  cudaMalloc(&device_sums, sizeof sums);
  cudaMemcpyAsync(device_values, values.data(), sizeof values, cudaMemcpyDefault, config.stream);
  if (fault != "clear") cudaMemsetAsync(device_sums, 0, sizeof sums, config.stream);
  const Mistakes mistakes{fault == "first-barrier", fault == "second-barrier",
                          fault == "barrier-in-branch", fault == "past-the-end",
                          fault == "misaligned"};
  cudaLaunchKernelEx(&config, neighbours_kernel, mistakes, device_values, device_sums);
  cudaMemcpyAsync(sums.data(), device_sums, sizeof sums, cudaMemcpyDefault, config.stream);
  if (fault != "wait") cudaStreamSynchronize(config.stream);

  const float* found = fault == "host-reads-card" ? device_sums : sums.data();
  bool right = true;
  for (int k = 0; k < blocks * threads; ++k) right &= found[k] == 3 * values[k ^ 32];
  cudaFree(device_values);
  cudaFree(device_sums);
  return right ? 0 : 1;
}
