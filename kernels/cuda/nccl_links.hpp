#pragma once

#include <memory>

#include <contactnet/kernels/cuda/gpu.hpp>
#include <contactnet/kernels/device_links.hpp>

namespace contactnet::cuda {

/// Null if NCCL was not there at build time or is not there now. The GPU must outlive the result's
/// use.
std::unique_ptr<DeviceLinks> make_nccl_links(Gpu& gpu);

}  // namespace contactnet::cuda
