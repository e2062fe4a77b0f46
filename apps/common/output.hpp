#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include <contactnet/data/text_output.hpp>

namespace contactnet::app {

using Json = nlohmann::ordered_json;

/// One line on standard output. NaN becomes null, and bytes that are not UTF-8 become U+FFFD.
void print_json(const Json& value);

/// Throws InputError.
void check_svg_extension(const std::filesystem::path& output);

/// Throws InputError if a report would be mixed into an output that goes to standard output.
void check_json_has_room(bool json, const std::filesystem::path& output);

}  // namespace contactnet::app
