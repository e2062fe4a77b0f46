#pragma once

#include <filesystem>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace contactnet::app {

using Json = nlohmann::ordered_json;

/// One line on standard output. NaN becomes null, and bytes that are not UTF-8 become U+FFFD.
void print_json(const Json& value);

/// The double that prints with the float's few digits.
double shortest(float value);

/// A user's text for a table: control characters, which would break a row, become question marks.
std::string printable(std::string_view text);

/// These throw InputError.
void check_svg_extension(const std::filesystem::path& output);
void check_not_an_input(const std::filesystem::path& output,
                        std::initializer_list<std::filesystem::path> inputs);

}  // namespace contactnet::app
