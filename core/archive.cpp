// Texts and tensors are contiguous datasets in the groups /texts and /tensors, each with a CRC-32
// of every block of its bytes. HDF5 checks its own metadata. Data is read straight from the file,
// outside the lock that HDF5 needs.
#include <contactnet/core/archive.hpp>

#include <H5FDcore.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/core/hdf5.hpp>
#include <contactnet/core/numbers.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int64_t block_bytes = 4096;

int64_t block_count(int64_t bytes) {
  return divide_up(bytes, block_bytes);
}

uint32_t block_checksum(std::span<const char> bytes, int64_t block) {
  const auto rest = bytes.subspan(block * block_bytes);
  return crc32_z(0, reinterpret_cast<const Bytef*>(rest.data()),
                 std::min<size_t>(rest.size(), block_bytes));
}

class ElementType : public HighFive::DataType {
 public:
  explicit ElementType(DType type) {
    _hid = H5Tcopy(type == DType::uint8   ? H5T_STD_U8LE
                   : type == DType::int8  ? H5T_STD_I8LE
                   : type == DType::int32 ? H5T_STD_I32LE
                                          : H5T_IEEE_F32LE);
    if (size_of(type) != 2) return;
    const size_t exponent_bits = type == DType::float16 ? 5 : 8;
    const size_t mantissa_bits = 15 - exponent_bits;
    H5Tset_fields(_hid, 15, mantissa_bits, exponent_bits, 0, mantissa_bits);
    H5Tset_size(_hid, 2);
    H5Tset_ebias(_hid, (size_t{1} << (exponent_bits - 1)) - 1);
  }
};

HighFive::DataType text_type(size_t bytes) {
  return HighFive::FixedLengthStringType(std::max<size_t>(bytes, 1),
                                         HighFive::StringPadding::NullPadded);
}

template <typename List>
List without_times() {
  List list;
  list.add(hdf5::Property{[](hid_t id) { return H5Pset_obj_track_times(id, false); }});
  return list;
}

void add_dataset(HighFive::Group& group, const std::string& name, const HighFive::DataType& type,
                 const Shape& shape, std::span<const char> bytes) {
  if (name.find('/') != std::string::npos) throw Error("a stored name holds a slash: " + name);
  HighFive::DataSet dataset =
      group.createDataSet(name, HighFive::DataSpace(shape.begin(), shape.end()), type,
                          without_times<HighFive::DataSetCreateProps>());
  if (bytes.empty()) return;
  dataset.write_raw(bytes.data(), type);
  std::vector<uint32_t> checksums(block_count(std::ssize(bytes)));
  for (int64_t block = 0; block < std::ssize(checksums); ++block) {
    checksums[block] = block_checksum(bytes, block);
  }
  dataset.createAttribute("crc32", checksums);
}

void add_contents(HighFive::File& file, const ArchiveFormat& format,
                  const ArchiveContents& contents) {
  const HighFive::DataType name_type = text_type(format.name.size());
  file.createAttribute("format", HighFive::DataSpace::Scalar(), name_type)
      .write_raw(std::string(format.name).c_str(), name_type);
  file.createAttribute("version", format.version);
  HighFive::Group texts = file.createGroup("texts", without_times<HighFive::GroupCreateProps>());
  for (const auto& [name, text] : contents.texts) {
    add_dataset(texts, name, text_type(text.size()), {text.empty() ? 0 : 1}, text);
  }
  HighFive::Group tensors =
      file.createGroup("tensors", without_times<HighFive::GroupCreateProps>());
  for (const auto& [name, tensor] : contents.tensors) {
    if (!tensor || tensor.device() != Device::cpu) throw Error(name + " is not a host tensor");
    add_dataset(tensors, name, ElementType(tensor.type()), tensor.shape(),
                {tensor.data<char>(), static_cast<size_t>(tensor.bytes())});
  }
}

// HDF5 cannot recover from a failed write, as on a full disk, so it writes to memory only.
std::string file_image(const ArchiveFormat& format, const ArchiveContents& contents) {
  HighFive::FileAccessProps access;
  access.add(HighFive::FileVersionBounds(H5F_LIBVER_V18, H5F_LIBVER_V18));
  access.add(hdf5::Property{[](hid_t list) { return H5Pset_fapl_core(list, 1 << 20, false); }});
  HighFive::File file("/dev/null/image", HighFive::File::Truncate,
                      without_times<HighFive::FileCreateProps>(), access);
  add_contents(file, format, contents);
  file.flush();
  std::string image(std::max<ssize_t>(H5Fget_file_image(file.getId(), nullptr, 0), 0), '\0');
  if (H5Fget_file_image(file.getId(), image.data(), image.size()) <= 0) {
    throw Error("cannot lay out an HDF5 file");
  }
  return image;
}

struct Entry {
  Shape shape;
  DType type = DType::uint8;
  int64_t offset = 0;
  int64_t bytes = 0;
  std::vector<uint32_t> checksums;
};

using Entries = std::map<std::string, Entry, std::less<>>;

DType element_type(const HighFive::DataType& stored) {
  for (const DType type : all_dtypes) {
    if (stored == ElementType(type)) return type;
  }
  throw HighFive::Exception("a tensor's type is unknown");
}

Entry read_entry(const HighFive::DataSet& dataset, bool is_text, int64_t file_bytes) {
  const HighFive::DataType type = dataset.getDataType();
  Entry entry{.type = is_text ? DType::uint8 : element_type(type)};
  auto bytes = static_cast<double>(type.getSize());
  for (const size_t extent : dataset.getDimensions()) {
    entry.shape.push_back(static_cast<int64_t>(extent));
    bytes *= static_cast<double>(extent);
  }
  if (!(bytes <= static_cast<double>(file_bytes))) {
    throw HighFive::Exception("an entry is larger than the file");
  }
  entry.bytes = static_cast<int64_t>(bytes);
  if (entry.bytes == 0) return entry;
  entry.offset = static_cast<int64_t>(dataset.getOffset());
  const HighFive::Attribute checksums = dataset.getAttribute("crc32");
  if (entry.offset > file_bytes - entry.bytes ||
      checksums.getSpace().getElementCount() != static_cast<size_t>(block_count(entry.bytes))) {
    throw HighFive::Exception("an entry's size is wrong");
  }
  checksums.read(entry.checksums);
  return entry;
}

Entries read_entries(const HighFive::File& file, const std::string& group_name) {
  const HighFive::Group group = hdf5::group(file.getGroup("/"), group_name);
  const auto file_bytes = static_cast<int64_t>(file.getFileSize());
  Entries entries;
  int64_t total = 0;
  for (const std::string& name : group.listObjectNames()) {
    entries[name] = read_entry(hdf5::dataset(group, name), group_name == "texts", file_bytes);
    total += entries[name].bytes;
    if (total > file_bytes) throw HighFive::Exception("its entries overlap");
  }
  return entries;
}

int checked_version(const HighFive::File& file, const ArchiveFormat& format) {
  if (!file.hasAttribute("format") || !file.getAttribute("format").getDataType().isFixedLenStr() ||
      file.getAttribute("format").read<std::string>() != format.name) {
    throw InputError(file.getName(), fmt::format("not a {} file", format.name));
  }
  const auto version = file.getAttribute("version").read<int64_t>();
  if (version > format.version) {
    throw InputError(file.getName(),
                     fmt::format("format version {} is newer than this release reads ({}); "
                                 "upgrade contactnet",
                                 version, format.version));
  }
  if (version < 1) throw HighFive::Exception("its format version is invalid");
  return static_cast<int>(version);
}

int duplicate_descriptor(const HighFive::File& file) {
  void* handle = nullptr;
  const int descriptor = H5Fget_vfd_handle(file.getId(), H5P_DEFAULT, &handle) < 0
                             ? -1
                             : fcntl(*static_cast<int*>(handle), F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0) throw Error(fmt::format("{}: {}", file.getName(), std::strerror(errno)));
  return descriptor;
}

}  // namespace

void write_archive(const fs::path& path, const ArchiveFormat& format,
                   const ArchiveContents& contents) {
  std::string image;
  hdf5::exclusively([&] {
    try {
      image = file_image(format, contents);
    } catch (const HighFive::Exception& error) {
      throw Error(fmt::format("{}: cannot write: {}", path.string(), error.what()));
    }
  });
  write_file(path, image);
}

struct Archive::Index {
  std::string file;
  int version = 0;
  int descriptor = -1;
  Entries texts;
  Entries tensors;

  ~Index() {
    if (descriptor >= 0) close(descriptor);
  }

  const Entry& find(const Entries& entries, std::string_view name) const {
    const auto entry = entries.find(name);
    if (entry == entries.end()) throw InputError(file, fmt::format("'{}' is missing", name));
    return entry->second;
  }

  void read_exactly(int64_t offset, std::span<char> target) const {
    while (!target.empty()) {
      const ssize_t count = pread(descriptor, target.data(), target.size(), offset);
      if (count <= 0) throw InputError(file, count < 0 ? std::strerror(errno) : "it is cut off");
      offset += count;
      target = target.subspan(count);
    }
  }

  /// Bytes `first` to `last` of an entry, through a buffer that stays in cache.
  void read(const Entry& entry, int64_t first, int64_t last, char* target) const {
    constexpr int64_t buffer_bytes = 64 * block_bytes;
    const int64_t end = std::min(block_count(last) * block_bytes, entry.bytes);
    const auto buffer = std::make_unique_for_overwrite<char[]>(buffer_bytes);
    while (first < last) {
      const int64_t start = first / block_bytes * block_bytes;
      const std::span piece(buffer.get(), std::min(buffer_bytes, end - start));
      read_exactly(entry.offset + start, piece);
      for (int64_t block = 0; block < block_count(std::ssize(piece)); ++block) {
        if (block_checksum(piece, block) != entry.checksums[start / block_bytes + block]) {
          throw InputError(file, "the file is damaged: a checksum does not match");
        }
      }
      const int64_t count = std::min(last, start + std::ssize(piece)) - first;
      target = std::copy_n(piece.data() + first - start, count, target);
      first += count;
    }
  }
};

Archive::Archive(const fs::path& path, const ArchiveFormat& format)
    : index_(std::make_unique<Index>()) {
  index_->file = path.string();
  hdf5::read(path, [&](const HighFive::File& file) {
    index_->version = checked_version(file, format);
    index_->texts = read_entries(file, "texts");
    index_->tensors = read_entries(file, "tensors");
    index_->descriptor = duplicate_descriptor(file);
  });
}

Archive::Archive(Archive&&) noexcept = default;
Archive::~Archive() = default;

int Archive::version() const {
  return index_->version;
}

std::string Archive::text(std::string_view name) const {
  const Entry& entry = index_->find(index_->texts, name);
  std::string text(entry.bytes, '\0');
  index_->read(entry, 0, entry.bytes, text.data());
  return text;
}

const Shape& Archive::shape(std::string_view name) const {
  return index_->find(index_->tensors, name).shape;
}

Tensor Archive::tensor(std::string_view name) const {
  const Entry& entry = index_->find(index_->tensors, name);
  Tensor tensor = Tensor::zeros(entry.shape, entry.type);
  index_->read(entry, 0, entry.bytes, tensor.data<char>());
  return tensor;
}

Tensor Archive::rows(std::string_view name, std::span<const RowRange> ranges) const {
  const Entry& entry = index_->find(index_->tensors, name);
  Shape shape = entry.shape;
  if (shape.empty()) throw InputError(index_->file, fmt::format("'{}' has no rows", name));
  shape[0] = 0;
  for (const auto [first, count] : ranges) {
    if (first < 0 || count < 0 || count > entry.shape[0] - first) {
      throw InputError(index_->file, fmt::format("'{}' has no {} rows at {}", name, count, first));
    }
    shape[0] += count;
  }
  Tensor tensor = Tensor::zeros(shape, entry.type);
  const int64_t row_bytes = entry.bytes / std::max<int64_t>(entry.shape[0], 1);
  char* target = tensor.data<char>();
  for (const auto [first, count] : ranges) {
    index_->read(entry, first * row_bytes, (first + count) * row_bytes, target);
    target += count * row_bytes;
  }
  return tensor;
}

ArchiveContents Archive::contents() const {
  ArchiveContents contents;
  for (const auto& [name, entry] : index_->texts) contents.texts[name] = text(name);
  for (const auto& [name, entry] : index_->tensors) contents.tensors[name] = tensor(name);
  return contents;
}

}  // namespace contactnet
