#include <contactnet/core/fingerprint.hpp>

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace contactnet {

Fingerprint& Fingerprint::add(std::string_view bytes) {
  value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
  return *this;
}

Fingerprint& Fingerprint::add(const Tensor& tensor) {
  return add(std::string_view(tensor.data<char>(), tensor.bytes()));
}

std::string Fingerprint::text() const {
  return fmt::format("{:016x}", value_);
}

}  // namespace contactnet
