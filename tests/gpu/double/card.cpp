// The driver, and the run time's questions about the card.

#include "tests/gpu/double/card.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstdlib>

namespace gpu_double {
namespace {

thread_local int selected = 0;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) fail(fmt::format("{} is not set; use tests/gpu/emulate", name));
  return value;
}

}  // namespace

const Card& card() {
  // The double's state is never destroyed, because tensors may be freed at any time during exit.
  static const Card& described =
      *new Card{.count = std::stoi(setting("GPU_DOUBLE_CARDS")),
                .multiprocessors = std::stoi(setting("GPU_DOUBLE_MULTIPROCESSORS")),
                .memory_bytes = std::stoll(setting("GPU_DOUBLE_MEMORY")) << 20,
                .fault = setting("GPU_DOUBLE_FAULT")};
  return described;
}

int selected_card() {
  return selected;
}

void fail(std::string_view cause) {
  fmt::print(stderr, "GPU double: {}\n", cause);
  std::abort();
}

std::unique_lock<std::recursive_mutex> take_turn() {
  static auto& mutex = *new std::recursive_mutex;
  return std::unique_lock(mutex);
}

}  // namespace gpu_double

using namespace gpu_double;

CUresult cuInit(unsigned /*flags*/) {
  return has_fault("driver") ? CUDA_ERROR_SYSTEM_DRIVER_MISMATCH : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = card().count;
  return CUDA_SUCCESS;
}

cudaError_t cudaSetDevice(int ordinal) {
  if (ordinal < 0 || ordinal >= card().count) return cudaErrorInvalidDevice;
  selected = ordinal;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  *properties = {.name = "GPU double"};
  properties->uuid.bytes[0] = static_cast<char>(ordinal + 1);
  properties->major = has_fault("old-card") ? 7 : 9;
  properties->totalGlobalMem = card().memory_bytes;
  properties->multiProcessorCount = card().multiprocessors;
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorNoKernelImageForDevice:
      return "no kernel image is available for execution on the device";
    case cudaErrorLaunchFailure:
      return "unspecified launch failure";
    default:
      return "invalid argument";
  }
}
