#include <contactnet/core/version.hpp>

namespace contactnet {

std::string_view version() {
  return CONTACTNET_VERSION;
}

}  // namespace contactnet
