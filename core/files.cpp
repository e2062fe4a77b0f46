#include <contactnet/core/files.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <random>

#include <contactnet/core/error.hpp>
#include <contactnet/core/resources.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail_to_write(const fs::path& path, int code) {
  throw Error(fmt::format("{}: cannot write: {}", path.string(), std::strerror(code)));
}

int flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int code = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  return code;
}

}  // namespace

InputFile::InputFile(const fs::path& path)
    : name_(path.string()),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError(name_, std::strerror(errno));
}

size_t InputFile::read(char* target, size_t count) {
  const size_t got = gzfread(target, 1, count, file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw InputError(name_, std::strerror(errno));
  if (status != Z_OK) throw InputError(name_, "the gzip data is damaged or cut off");
  return got;
}

std::string read_file(const fs::path& path) {
  InputFile file(path);
  constexpr size_t chunk = 1 << 16;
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
  }
  return bytes;
}

void check_output_path(const fs::path& path, const std::vector<fs::path>& inputs) {
  if (fs::is_directory(path)) throw InputError(path.string(), "is a folder, not a file to write");
  if (path.has_parent_path() && !fs::is_directory(path.parent_path())) {
    throw InputError(path.string(), "cannot be written, as its folder does not exist");
  }
  for (const fs::path& input : inputs) {
    if (std::error_code missing; fs::equivalent(path, input, missing)) {
      throw InputError(path.string(), "this is also an input; choose another name for the output");
    }
  }
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  check_output_path(path);
  // Renaming over /dev/stdout or a pipe would replace it.
  if (fs::exists(path) && !fs::is_regular_file(path)) return write(path);
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::path temporary =
      target.parent_path() /
      fmt::format(".{}.{:08x}.partial", target.filename().string(), std::random_device()());
  try {
    write(temporary);
    if (const int code = flush_to_disk(temporary)) fail_to_write(path, code);
    fs::rename(temporary, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

void remove_unfinished_files(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (fnmatch(".*.????????.partial", path.filename().c_str(), 0) == 0) fs::remove(path);
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  write_file(path, {}, bytes);
}

void write_file(const fs::path& path, std::string_view header, std::string_view body) {
  replace_file(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << header << body;
    file.close();
    if (!file) fail_to_write(path, errno);
  });
}

}  // namespace contactnet
