#include <contactnet/data/npy.hpp>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/data/formats/npy_stream.hpp>

namespace contactnet {
namespace {

NpyStream open_npy(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  return {[file](char* target, size_t count) { return file->read(target, count); }, path.string()};
}

}  // namespace

Tensor read_npy(const std::filesystem::path& path, const std::function<void(const Shape&)>& check) {
  NpyStream stream = open_npy(path);
  if (check) check(stream.shape());
  return stream.read_values();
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
