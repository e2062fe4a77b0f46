#include <contactnet/kernels/context.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string_view>

#include <contactnet/core/numbers.hpp>
#include <contactnet/core/resources.hpp>
#include <contactnet/kernels/cuda/module.hpp>

namespace contactnet {
namespace {

/// The machine has no GPU to offer, as opposed to one that does not work.
class NoGpu : public Error {
 public:
  using Error::Error;
};

std::optional<int> named_gpu(std::string_view device) {
  if (device == "auto" || device == "cuda") return std::nullopt;
  constexpr std::string_view prefix = "cuda:";
  if (device.starts_with(prefix)) {
    const std::optional<int> ordinal = number_from<int>(device.substr(prefix.size()));
    if (ordinal >= 0) return ordinal;
  }
  throw InputError(fmt::format("unknown device '{}': use auto, cpu, cuda or cuda:N", device));
}

template <typename Function>
Function* find_function(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) throw Error(dlerror());
  return reinterpret_cast<Function*>(address);
}

// Asks the driver itself: the CUDA libraries are slow to load, and may not be installed.
int choose_gpu(std::optional<int> named, int turn) {
  constexpr int stub_library = 34;  // CUDA_ERROR_STUB_LIBRARY
  constexpr int no_device = 100;    // CUDA_ERROR_NO_DEVICE
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  int status = driver == nullptr ? stub_library : find_function<int(unsigned)>(driver, "cuInit")(0);
  if (status == stub_library) throw NoGpu("no NVIDIA driver is installed (libcuda.so.1)");
  int count = 0;
  if (status == 0) status = find_function<int(int*)>(driver, "cuDeviceGetCount")(&count);
  if (status != 0 && status != no_device) {
    throw Error(fmt::format("the NVIDIA driver does not start (CUDA error {})", status));
  }
  if (count == 0) throw NoGpu("the NVIDIA driver sees no GPU");
  if (named >= count) {
    throw Error(fmt::format("no such device: the NVIDIA driver sees {}, counted from 0", count));
  }
  return named.value_or(turn % count);
}

std::unique_ptr<Backend> make_cuda_backend(int ordinal) {
  const char* elsewhere = std::getenv("CONTACTNET_CUDA_MODULE");
  const std::filesystem::path path =
      elsewhere != nullptr ? elsewhere : library_folder() / "libcontactnet_cuda.so";
  if (!std::filesystem::exists(path)) {
    throw Error("this build has no CUDA back end; rebuild where nvcc and cuDNN 9 can be found");
  }
  // It stays loaded, because tensors may outlive their context.
  void* module = dlopen(path.c_str(), RTLD_NOW);
  if (module == nullptr) throw Error(fmt::format("the CUDA back end does not load: {}", dlerror()));
  return std::unique_ptr<Backend>(
      find_function<decltype(contactnet_cuda_backend)>(module, "contactnet_cuda_backend")(ordinal));
}

std::unique_ptr<Backend> make_backend(const ContextOptions& options, int threads) {
  if (options.device == "cpu") return make_cpu_backend(threads);
  const std::optional<int> named = named_gpu(options.device);
  try {
    return make_cuda_backend(choose_gpu(named, options.gpu_turn));
  } catch (const Error& error) {
    if (options.device != "auto") {
      throw InputError(fmt::format("cannot use {}: {}", options.device, error.what()));
    }
    if (dynamic_cast<const NoGpu*>(&error) == nullptr) {
      options.observer.warn(fmt::format("using the CPU, not the GPU: {}", error.what()));
    }
  }
  return make_cpu_backend(threads);
}

}  // namespace

Context::Context(const ContextOptions& options)
    : threads_(options.threads > 0 ? options.threads : available_threads()),
      observer_(options.observer),
      backend_(make_backend(options, threads_)) {}

}  // namespace contactnet
