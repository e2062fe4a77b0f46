#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

using Metadata = std::map<std::string, std::string, std::less<>>;

/// A file in Hugging Face's safetensors format: a length, a JSON header, then the arrays. A file
/// that is cut off or foreign throws InputError, which names it. Thread-safe.
class Safetensors {
 public:
  struct Entry {
    std::string type;
    Shape shape;
    /// In the file.
    int64_t offset = 0;
    int64_t bytes = 0;
  };

  explicit Safetensors(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }
  const Metadata& metadata() const { return metadata_; }

  /// Copies `count` values from `first` on, as float32. They may be stored in 16 bits.
  void read(const std::string& name, int64_t first, int64_t count, float* target) const;
  /// Bytes, or float32, for reading only. It is a view of the mapped file wherever the stored type
  /// and alignment allow, and may outlive this object.
  Tensor view(const std::string& name) const;

 private:
  class File;

  std::filesystem::path path_;
  std::shared_ptr<File> file_;
  std::map<std::string, Entry, std::less<>> entries_;
  Metadata metadata_;
};

/// Writes host tensors, whole or not at all. The first starts on a page's boundary.
void write_safetensors(const std::filesystem::path& path, const NamedTensors& tensors,
                       const Metadata& metadata = {});

}  // namespace contactnet
