#pragma once

#include <filesystem>
#include <functional>

#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Reads a NumPy array of floats, integers or booleans, in C or Fortran order, as a float32 host
/// tensor. Needs no memory beyond the result. `check` sees the shape before any value is read, and
/// may throw. Throws InputError.
Tensor read_npy(const std::filesystem::path& path,
                const std::function<void(const Shape&)>& check = {});

/// The array's shape, from its header alone.
Shape read_npy_shape(const std::filesystem::path& path);

/// Writes a float32, float16 or uint8 host tensor, whole or not at all.
void write_npy(const Tensor& tensor, const std::filesystem::path& path);

}  // namespace contactnet
