#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <contactnet/core/numbers.hpp>
#include <contactnet/kernels/elementwise.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A layer's options as text, which is how a model file stores them.
using LayerSettings = std::map<std::string, std::string, std::less<>>;

std::string to_string(Activation activation);

// These throw InputError for a setting that is missing or makes no sense.

/// The inverse of to_string.
Activation activation_named(std::string_view name);
const std::string& text_setting(const LayerSettings& settings, std::string_view key);
[[noreturn]] void refuse_setting(const LayerSettings& settings, std::string_view key);

template <typename Number>
Number number_setting(const LayerSettings& settings, std::string_view key) {
  if (const auto number = number_from<Number>(text_setting(settings, key))) return *number;
  refuse_setting(settings, key);
}

}  // namespace contactnet
