#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

/// Such as {"contactnet model", 1}. A reader accepts this version and older ones.
struct ArchiveFormat {
  std::string_view name;
  int version = 1;
};

/// Names hold no slash. Tensors are on the host.
struct ArchiveContents {
  std::map<std::string, std::string, std::less<>> texts;
  NamedTensors tensors;
};

/// Writes an HDF5 file whole or not at all. The same contents give the same bytes. Thread-safe.
void write_archive(const std::filesystem::path& path, const ArchiveFormat& format,
                   const ArchiveContents& contents);

/// Entries of a tensor's first axis.
struct RowRange {
  int64_t first = 0;
  int64_t count = 0;
};

/// An open file of write_archive's. Every byte that it returns has passed a checksum, and a missing
/// entry or a damaged file is an InputError. Threads read in parallel, and go on seeing this file
/// if another takes its name.
class Archive {
 public:
  Archive(const std::filesystem::path& path, const ArchiveFormat& format);
  Archive(Archive&&) noexcept;
  ~Archive();

  int version() const;
  std::string text(std::string_view name) const;
  const Shape& shape(std::string_view name) const;
  Tensor tensor(std::string_view name) const;
  /// The ranges, one after another along the first axis. Little else is read.
  Tensor rows(std::string_view name, std::span<const RowRange> ranges) const;
  ArchiveContents contents() const;

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace contactnet
