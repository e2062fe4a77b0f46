#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

/// Tells whether content has changed, the same way on every machine. It is no defence against
/// forgery.
class Fingerprint {
 public:
  Fingerprint& add(std::string_view bytes);
  /// A host tensor's bytes; it may be absent.
  Fingerprint& add(const Tensor& tensor);
  /// Sixteen hexadecimal digits.
  std::string text() const;

 private:
  uint64_t value_ = 0;
};

}  // namespace contactnet
