#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// Fills a buffer with the next bytes and returns their number, which falls short only at the end.
using ByteSource = std::function<size_t(char*, size_t)>;

/// Reads a NumPy array's header at once, and its values when asked. Throws InputError.
class NpyStream {
 public:
  NpyStream(ByteSource source, std::string name);

  const Shape& shape() const { return shape_; }
  /// As float32 in row-major order. Call it once.
  Tensor read_values();

 private:
  void read_exactly(char* target, size_t count);
  void parse_header(std::string_view header);
  void read_floats(std::span<float> values);
  [[noreturn]] void fail(const std::string& cause) const;

  ByteSource source_;
  std::string name_;
  Shape shape_;
  bool fortran_order_ = false;
  bool big_endian_ = false;
  size_t item_bytes_ = 0;
  void (*convert_)(const char*, std::span<float>) = nullptr;
};

/// What stands before the values of a float32, float16 or uint8 tensor.
std::string npy_header(const Tensor& tensor);

}  // namespace contactnet
