#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <string_view>

namespace contactnet {

/// Tells whether content has changed. It is no defence against forgery.
class Fingerprint {
 public:
  Fingerprint& add(std::string_view bytes) {
    const std::hash<std::string_view> hash;
    text_ = fmt::format("{:016x}", hash(fmt::format("{} {}", text_, hash(bytes))));
    return *this;
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace contactnet
