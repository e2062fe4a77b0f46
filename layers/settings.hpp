#pragma once

#include <string>
#include <string_view>

#include <contactnet/kernels/elementwise.hpp>

namespace contactnet {

std::string to_string(Activation activation);

/// The inverse of to_string. Throws InputError.
Activation activation_named(std::string_view name);

}  // namespace contactnet
