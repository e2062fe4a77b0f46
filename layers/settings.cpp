#include <contactnet/layers/settings.hpp>

#include <fmt/format.h>

#include <contactnet/core/error.hpp>

namespace contactnet {

std::string to_string(Activation activation) {
  return activation_name(activation);
}

Activation activation_named(std::string_view name) {
  for (int index = 0; const char* known = activation_name(static_cast<Activation>(index));
       ++index) {
    if (name == known) return static_cast<Activation>(index);
  }
  throw InputError(fmt::format("there is no activation '{}'", name));
}

const std::string& text_setting(const LayerSettings& settings, std::string_view key) {
  const auto entry = settings.find(key);
  if (entry == settings.end()) throw InputError(fmt::format("the setting '{}' is missing", key));
  return entry->second;
}

void refuse_setting(const LayerSettings& settings, std::string_view key) {
  throw InputError(
      fmt::format("the setting '{}' cannot be '{}'", key, text_setting(settings, key)));
}

}  // namespace contactnet
