#pragma once

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

namespace contactnet {

/// Parses JSON, but refuses a floating-point number beyond int's range, which the library would
/// convert without a check. Throws nlohmann::json::exception.
inline nlohmann::json parse_bounded_json(
    std::string_view text, const nlohmann::json::parser_callback_t& callback = nullptr) {
  nlohmann::json document = nlohmann::json::parse(text, callback);
  for (std::vector<const nlohmann::json*> open = {&document}; !open.empty();) {
    const nlohmann::json& parent = *open.back();
    open.pop_back();
    for (const nlohmann::json& value : parent) {
      if (value.is_structured()) open.push_back(&value);
      if (value.is_number_float() &&
          std::abs(value.get<double>()) > std::numeric_limits<int>::max()) {
        throw nlohmann::json::out_of_range::create(
            406, "the number " + value.dump() + " is too large", &value);
      }
    }
  }
  return document;
}

}  // namespace contactnet
