#pragma once

#include <contactnet/kernels/backend.hpp>

/// The one entry point of libcontactnet_cuda.so. The caller owns the result. Throws Error, with the
/// cause, if that GPU cannot be used.
extern "C" [[gnu::visibility("default")]] contactnet::Backend* contactnet_cuda_backend(int ordinal);
