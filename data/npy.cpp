#include <contactnet/data/npy.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/data/formats/npy_stream.hpp>

namespace contactnet {
namespace {

NpyStream open_npy(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  return {[file](char* target, size_t count) { return file->read(target, count); }, path.string()};
}

std::string npy_header(const Tensor& tensor) {
  const std::string_view type = tensor.type() == DType::float32   ? "<f4"
                                : tensor.type() == DType::float16 ? "<f2"
                                                                  : "|u1";
  std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                  fmt::join(tensor.shape(), ", "), tensor.shape().size() == 1 ? "," : "");
  // Spaces and a newline bring the values to a multiple of 64 bytes.
  constexpr size_t preamble = npy_signature.size() + 4;
  dictionary.append(63 - (preamble + dictionary.size()) % 64, ' ');
  dictionary += '\n';
  const std::string version_and_size = {1, 0, static_cast<char>(dictionary.size() % 256),
                                        static_cast<char>(dictionary.size() / 256)};
  return std::string(npy_signature) + version_and_size + dictionary;
}

}  // namespace

Tensor read_npy(const std::filesystem::path& path) {
  return open_npy(path).read_values();
}

Shape read_npy_shape(const std::filesystem::path& path) {
  return open_npy(path).shape();
}

void write_npy(const Tensor& tensor, const std::filesystem::path& path) {
  const DType type = tensor.type();
  if (tensor.device() != Device::cpu ||
      (type != DType::float32 && type != DType::float16 && type != DType::uint8)) {
    throw Error("only a float32, float16 or uint8 tensor on the host can be written as .npy");
  }
  write_file(path, npy_header(tensor), {tensor.data<char>(), static_cast<size_t>(tensor.bytes())});
}

}  // namespace contactnet
