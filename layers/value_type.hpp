#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// What a value's pixels stand for. For L residues, `residues` is [N, 1, L, C] and `pairs` is
/// [N, L, L, C]. An `image` is [N, H, W, C] with any H and W.
enum class Domain { residues, pairs, image };

std::string to_string(Domain domain);
/// The inverse of to_string. Throws InputError.
Domain domain_named(std::string_view name);

/// What is known of a node's value before the length is.
struct ValueType {
  Domain domain = Domain::image;
  int64_t channels = 0;
  /// If absent, whichever type the plan or network computes in.
  std::optional<DType> number_type;

  ValueType with_channels(int64_t count) const { return {domain, count, number_type}; }
  /// An image is taken to be square.
  Shape shape(int64_t length, int64_t images = 1) const {
    return {images, domain == Domain::residues ? 1 : length, length, channels};
  }
  bool operator==(const ValueType&) const = default;
};

}  // namespace contactnet
