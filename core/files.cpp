#include <contactnet/core/files.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <random>

#include <contactnet/core/error.hpp>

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

std::string read_file(const fs::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw InputError(path.string(), std::strerror(errno));
  constexpr int chunk = 1 << 18;
  std::string bytes;
  for (int count = chunk; count == chunk;) {
    const size_t filled = bytes.size();
    bytes.resize(filled + chunk);
    count = gzread(file.get(), bytes.data() + filled, chunk);
    bytes.resize(filled + std::max(count, 0));
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw InputError(path.string(), std::strerror(errno));
  if (status != Z_OK) throw InputError(path.string(), "the gzip data is damaged or cut off");
  return bytes;
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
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

void write_file(const fs::path& path, std::string_view bytes) {
  replace_file(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << bytes;
    file.close();
    if (!file) fail_to_write(path, errno);
  });
}

}  // namespace contactnet
