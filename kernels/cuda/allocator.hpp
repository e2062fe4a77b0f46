#pragma once

#include <memory>

#include <contactnet/core/memory.hpp>
#include <contactnet/kernels/cuda/stream.hpp>

namespace contactnet::cuda {

std::unique_ptr<Allocator> make_allocator(std::shared_ptr<const Stream> stream);

}  // namespace contactnet::cuda
