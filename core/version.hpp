#pragma once

#include <string_view>

namespace [[gnu::visibility("default")]] contactnet {

/// The library's version, as MAJOR.MINOR.PATCH.
std::string_view version();

}  // namespace contactnet
