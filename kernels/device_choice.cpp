#include <contactnet/kernels/device_choice.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include <contactnet/core/memory_error.hpp>
#include <contactnet/core/numbers.hpp>

namespace contactnet {
namespace {

/// Starting the driver and NVIDIA's libraries.
double gpu_start_seconds() {
  constexpr const char* name = "CONTACTNET_GPU_START_SECONDS";
  const char* setting = std::getenv(name);
  if (setting == nullptr) return 2;
  const std::optional<double> seconds = number_from<double>(setting);
  if (!(seconds >= 0)) {
    throw InputError(fmt::format("{} must be a number of seconds, not '{}'", name, setting));
  }
  return *seconds;
}

/// Without starting it.
bool has_gpu_driver() {
  return dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
}

ContextOptions home_of(ContextOptions options) {
  if (options.device == "auto") options.device = "cpu";
  return options;
}

}  // namespace

DeviceChoice::DeviceChoice(const ContextOptions& options)
    : options_(options), home_(home_of(options)) {}

void DeviceChoice::run(double core_seconds, const std::function<void(const Context&)>& job) const {
  if (const Context* gpu = gpu_for(core_seconds)) {
    try {
      return job(*gpu);
    } catch (const GpuMemoryError& error) {
      home_.observer().note(fmt::format("using the CPU for this job: {}", error.what()));
    } catch (const InputError&) {
      throw;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      home_.observer().warn(fmt::format("using the CPU for this job: {}", error.what()));
    }
  }
  job(home_);
}

const Context* DeviceChoice::gpu_for(double core_seconds) const {
  if (options_.device != "auto") return nullptr;
  const std::lock_guard lock(mutex_);
  if (!started_) {
    // One job seldom keeps more cores than this busy.
    constexpr int most_useful_threads = 8;
    const bool first = seconds_at_home_ == 0;
    seconds_at_home_ += core_seconds / std::min(home_.threads(), most_useful_threads);
    if (seconds_at_home_ < gpu_start_seconds()) {
      if (first && has_gpu_driver()) {
        home_.observer().note("using the CPU: this job is too small to repay starting a GPU");
      }
      return nullptr;
    }
    started_ = std::make_unique<const Context>(options_);
  }
  return started_->device() == Device::cuda ? started_.get() : nullptr;
}

}  // namespace contactnet
