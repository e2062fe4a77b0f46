#include "apps/common/output.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>

namespace contactnet::app {

void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void check_svg_extension(const std::filesystem::path& output) {
  if (extension_of(output) != ".svg" && !is_stream(output)) {
    throw InputError(output.string(), "pictures are SVG, so the name must end in .svg");
  }
}

}  // namespace contactnet::app
