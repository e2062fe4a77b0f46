#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace contactnet {

/// Tells whether content has changed, the same way on every machine. It is no defence against
/// forgery.
class Fingerprint {
 public:
  Fingerprint& add(std::string_view bytes);
  uint64_t value() const { return value_; }
  /// Sixteen hexadecimal digits.
  std::string text() const;

 private:
  uint64_t value_ = 0;
};

}  // namespace contactnet
