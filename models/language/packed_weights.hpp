#pragma once

#include <functional>
#include <string>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/context.hpp>

namespace contactnet {

/// The matrices that `pack` makes for the CPU, mapped from the cache folder if an earlier call left
/// them there with this fingerprint and stamp. Otherwise they are made and stored; a folder that
/// cannot be written costs only a warning.
NamedTensors cached_packed_weights(const Context& context, const std::string& fingerprint,
                                   const std::string& stamp,
                                   const std::function<NamedTensors()>& pack);

}  // namespace contactnet
