#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/core/resources.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

constexpr size_t chunk = 1 << 16;

int leave_open(std::FILE*) {
  return 0;
}

}  // namespace

/// Calls inflate itself, because gzread drops whatever follows the gzip data without a word.
class InputFile::Source {
 public:
  explicit Source(const fs::path& path)
      : name_(path.string()),
        file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"),
              path == "-" ? leave_open : std::fclose) {
    if (!file_) throw InputError(name_, std::strerror(errno));
    if (std::feof(file_.get()) != 0) {
      throw InputError(name_, "standard input can stand for one file only");
    }
    refill();
    gzipped_ = waiting().starts_with("\x1F\x8B");
    constexpr int gzip_window = 16 + MAX_WBITS;
    if (gzipped_ && inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() { inflateEnd(&stream_); }

  size_t read(char* target, size_t count) {
    if (!gzipped_) {
      const size_t copied = waiting().copy(target, count);
      skip(copied);
      return copied + read_raw(target + copied, count - copied);
    }
    size_t done = 0;
    while (done < count && (!between_members_ || start_next_member())) {
      done += inflate_some(target + done, std::min(count - done, chunk));
    }
    return done;
  }

 private:
  std::string_view waiting() const {
    return {reinterpret_cast<const char*>(stream_.next_in), stream_.avail_in};
  }

  void skip(size_t count) {
    stream_.next_in += count;
    stream_.avail_in -= count;
  }

  size_t read_raw(char* target, size_t count) {
    const size_t got = std::fread(target, 1, count, file_.get());
    if (std::ferror(file_.get()) != 0) throw InputError(name_, std::strerror(errno));
    return got;
  }

  /// False at the end of the file.
  bool refill() {
    if (stream_.avail_in > 0) return true;
    stream_.avail_in = read_raw(buffer_.data(), buffer_.size());
    stream_.next_in = reinterpret_cast<Bytef*>(buffer_.data());
    return stream_.avail_in > 0;
  }

  bool start_next_member() {
    // Tapes and some archivers pad with zeros.
    while (refill() && waiting().front() == 0) skip(1);
    if (!refill()) return false;
    if (waiting().front() != '\x1F') {
      throw InputError(name_, fmt::format("trailing bytes follow the gzip data, starting {:?}; was "
                                          "text appended to the compressed file?",
                                          waiting().substr(0, 20)));
    }
    between_members_ = false;
    inflateReset(&stream_);
    return true;
  }

  size_t inflate_some(char* target, size_t count) {
    refill();
    stream_.next_out = reinterpret_cast<Bytef*>(target);
    stream_.avail_out = count;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    between_members_ = status == Z_STREAM_END;
    if (status != Z_OK && !between_members_) {
      throw InputError(name_, "the gzip data is damaged or cut off");
    }
    return count - stream_.avail_out;
  }

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string buffer_ = std::string(chunk, '\0');
  z_stream stream_{};
  bool gzipped_ = false;
  bool between_members_ = false;
};

InputFile::InputFile(const fs::path& path) : source_(std::make_unique<Source>(path)) {}

InputFile::~InputFile() = default;

size_t InputFile::read(char* target, size_t count) {
  return source_->read(target, count);
}

std::string read_file(const fs::path& path, const std::function<void(std::string_view)>& inspect) {
  InputFile file(path);
  constexpr int64_t always_fits = 1 << 24;
  std::string bytes;
  std::error_code unknown_size;
  int64_t capacity = fs::is_regular_file(path, unknown_size) ? fs::file_size(path) + chunk : chunk;
  for (size_t count = chunk; count == chunk;) {
    const size_t filled = bytes.size();
    if (filled + chunk > bytes.capacity()) {
      // Parsing an alignment needs twice as much again.
      if (capacity > always_fits && 3 * capacity > available_host_memory()) {
        throw InputError(path.string(), fmt::format("too large: reading it needs over {} of memory",
                                                    format_bytes(3 * capacity)));
      }
      bytes.reserve(capacity);
      capacity *= 2;
    }
    bytes.resize(filled + chunk);
    count = file.read(bytes.data() + filled, chunk);
    bytes.resize(filled + count);
    if (inspect) inspect(std::string_view(bytes).substr(filled));
  }
  return bytes;
}

}  // namespace contactnet
