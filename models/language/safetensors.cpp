#include <contactnet/models/language/safetensors.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <hwy/base.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <mutex>
#include <tuple>
#include <vector>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/core/numbers.hpp>
#include <contactnet/data/formats/json.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

constexpr int64_t huge_page = int64_t{2} << 20;

const std::map<std::string, DType, std::less<>> stored_types{{"F32", DType::float32},
                                                             {"F16", DType::float16},
                                                             {"BF16", DType::bfloat16},
                                                             {"U8", DType::uint8}};

/// `start` is where the arrays begin.
Safetensors::Entry parse_entry(const nlohmann::json& json, int64_t start) {
  const auto [begin, end] = json.at("data_offsets").get<std::pair<int64_t, int64_t>>();
  if (begin < 0 || end < begin || end > int64_t{1} << 56) throw Error("an offset is out of range");
  Safetensors::Entry entry{json.at("dtype"), json.at("shape"), start + begin, end - begin};
  const int64_t count = element_count(entry.shape);
  const auto known = stored_types.find(entry.type);
  if (known != stored_types.end() && entry.bytes != count * size_of(known->second)) {
    throw Error("an array's size disagrees with its shape");
  }
  return entry;
}

/// Writes a huge page at a time, so that the system's cache can hold the file in huge pages. They
/// are mapped twenty times as fast.
void write_in_huge_pages(std::ostream& file, const std::vector<std::string_view>& pieces) {
  std::string page;
  for (std::string_view piece : pieces) {
    while (!piece.empty()) {
      const std::string_view part = piece.substr(0, huge_page - page.size());
      piece.remove_prefix(part.size());
      if (page.append(part).size() < huge_page) continue;
      file << page;
      page.clear();
    }
  }
  file << page;
}

}  // namespace

class Safetensors::File {
 public:
  explicit File(const fs::path& path) : name_(path.string()) {
    std::error_code error;
    size_ = static_cast<int64_t>(fs::file_size(path, error));
    if (error) throw InputError(name_, error.message());
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw InputError(name_, std::strerror(errno));
    // Another process may have replaced the file since its size was asked.
    size_ = lseek(descriptor_, 0, SEEK_END);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (mapping_ != nullptr) munmap(mapping_, size_);
    close(descriptor_);
  }

  int64_t size() const { return size_; }

  void read(int64_t offset, int64_t bytes, void* target) const {
    for (int64_t done = 0; done < bytes;) {
      const int64_t got =
          pread(descriptor_, static_cast<char*>(target) + done, bytes - done, offset + done);
      if (got <= 0) throw InputError(name_, got < 0 ? std::strerror(errno) : "the file is cut off");
      done += got;
    }
  }

  /// Made on first use, and read in at once: a kernel cannot prefetch from pages not yet mapped.
  std::byte* mapping() {
    const std::lock_guard lock(mutex_);
    if (mapping_ != nullptr) return mapping_;
    void* start = mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor_, 0);
    if (start == MAP_FAILED) throw InputError(name_, std::strerror(errno));
    madvise(start, size_, MADV_HUGEPAGE);
    // Linux maps this much around a fault. MAP_POPULATE also visits each page, and takes thrice as
    // long.
    constexpr int64_t around_fault = 64 << 10;
    for (int64_t at = 0; at < size_; at += around_fault)
      std::ignore = char{static_cast<const volatile char*>(start)[at]};
    return mapping_ = static_cast<std::byte*>(start);
  }

 private:
  std::string name_;
  int64_t size_ = 0;
  int descriptor_ = -1;
  std::mutex mutex_;
  std::byte* mapping_ = nullptr;
};

Safetensors::Safetensors(const fs::path& path) : path_(path), file_(std::make_shared<File>(path)) {
  constexpr int64_t longest_header = 100'000'000;
  struct {
    int64_t length = 0;
    char text[32] = {};
  } head;
  file_->read(0, std::min<int64_t>(sizeof head, file_->size()), &head);
  if (std::memcmp(&head, "version https://git-lfs", 23) == 0) {
    throw InputError(path.string(),
                     "this is a Git LFS pointer, not the weights; run `git lfs pull`");
  }
  if (head.length < 2 || head.length > longest_header || head.text[0] != '{') {
    throw InputError(path.string(), "this is not a safetensors file");
  }
  std::string header(head.length, ' ');
  file_->read(8, head.length, header.data());
  int64_t end = 0;
  try {
    const nlohmann::json document = parse_bounded_json(header);
    for (const auto& [name, json] : document.items()) {
      if (name == "__metadata__") {
        if (!json.is_null()) metadata_ = json.get<Metadata>();
        continue;
      }
      const Entry& entry = entries_[name] = parse_entry(json, 8 + head.length);
      end = std::max(end, entry.offset + entry.bytes);
    }
  } catch (const std::exception& error) {
    throw InputError(path.string(), fmt::format("the header is damaged: {}", error.what()));
  }
  if (end > file_->size()) {
    throw InputError(path.string(),
                     fmt::format("the file is cut off: it has {} of {} bytes", file_->size(), end));
  }
}

void Safetensors::read(const std::string& name, int64_t first, int64_t count, float* target) const {
  const Entry& entry = entries_.at(name);
  if (entry.type == "F32") return file_->read(entry.offset + 4 * first, 4 * count, target);
  const auto widen = [&]<typename Half>(Half) {
    std::vector<Half> halves(count);
    file_->read(entry.offset + 2 * first, 2 * count, halves.data());
    for (const Half half : halves) *target++ = hwy::ConvertScalarTo<float>(half);
  };
  if (entry.type == "F16") return widen(hwy::float16_t());
  if (entry.type == "BF16") return widen(hwy::bfloat16_t());
  throw InputError(path_.string(),
                   fmt::format("{} is of type {}, not F32, F16 or BF16", name, entry.type));
}

Tensor Safetensors::view(const std::string& name) const {
  const Entry& entry = entries_.at(name);
  if (entry.type == "U8" || (entry.type == "F32" && entry.offset % 4 == 0)) {
    return {entry.shape,
            stored_types.at(entry.type),
            Device::cpu,
            {file_, file_->mapping() + entry.offset}};
  }
  Tensor copy = Tensor::zeros(entry.shape);
  read(name, 0, copy.size(), copy.data());
  return copy;
}

void write_safetensors(const fs::path& path, const NamedTensors& tensors,
                       const Metadata& metadata) {
  nlohmann::json json{{"__metadata__", metadata}};
  int64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    const auto type =
        std::ranges::find(stored_types, tensor.type(), [](const auto& kv) { return kv.second; });
    json[name] = {{"dtype", type->first},
                  {"shape", tensor.shape()},
                  {"data_offsets", {offset, offset + tensor.bytes()}}};
    offset += tensor.bytes();
  }
  constexpr int64_t page = 4096;
  std::string header = json.dump();
  const int64_t length = round_up(8 + std::ssize(header), page) - 8;
  header.resize(length, ' ');
  std::vector<std::string_view> pieces{{reinterpret_cast<const char*>(&length), sizeof length},
                                       header};
  for (const auto& [name, tensor] : tensors)
    pieces.emplace_back(tensor.data<char>(), tensor.bytes());
  replace_file(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    write_in_huge_pages(file, pieces);
    file.close();
    if (!file)
      throw Error(fmt::format("{}: cannot write: {}", path.string(), std::strerror(errno)));
  });
}

}  // namespace contactnet
