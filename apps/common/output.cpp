#include "apps/common/output.hpp"

#include <fmt/format.h>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/data/json_output.hpp>

namespace contactnet::app {

void print_json(const Json& value) {
  fmt::print("{}", json_line(value));
}

void check_svg_extension(const std::filesystem::path& output) {
  if (extension_of(output) != ".svg" && !is_stream(output)) {
    throw InputError(output.string(), "pictures are SVG, so the name must end in .svg");
  }
}

void check_json_has_room(bool json, const std::filesystem::path& output) {
  if (json && is_standard_output(output)) {
    throw InputError("--json and -o cannot both use standard output");
  }
}

}  // namespace contactnet::app
