#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include <contactnet/data/chain_layout.hpp>

namespace contactnet {

using Json = nlohmann::ordered_json;

/// One line, with its newline. NaN becomes null, and bytes that are not UTF-8 become U+FFFD.
inline std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// A position as users see it: a number from 1, or in a complex a label such as "B40".
inline Json json_position(const ChainLayout& chains, int64_t position) {
  return chains.count() == 1 ? Json(position + 1) : Json(chains.label(position));
}

}  // namespace contactnet
