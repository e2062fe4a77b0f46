#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>
#include <random>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/core/numbers.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail_to_write(const fs::path& path, int code) {
  throw Error(fmt::format("{}: cannot write: {}", path.string(), std::strerror(code)));
}

bool names_descriptor(const fs::path& place) {
  return fnmatch("/proc/*/fd/*", place.c_str(), 0) == 0;
}

/// Where a path leads once its links are followed. It stops at a descriptor's name, whose link
/// leads to a file that a shell has opened and goes on writing to.
fs::path place_of(const fs::path& path) {
  constexpr int most_links = 40;
  fs::path place = fs::absolute(path == "-" ? "/proc/self/fd/1" : path);
  for (int link = 0; link < most_links; ++link) {
    std::error_code error;
    const fs::path folder = fs::weakly_canonical(place.parent_path(), error);
    if (error) throw InputError(path.string(), "cannot be written: " + error.message());
    place = folder / place.filename();
    if (names_descriptor(place) || !fs::is_symlink(place, error)) return place;
    place = folder / fs::read_symlink(place);
  }
  throw InputError(path.string(), "cannot be written, as its links form a loop");
}

std::optional<int> own_descriptor(const fs::path& path) {
  const fs::path place = place_of(path);
  if (!place.string().starts_with(fmt::format("/proc/{}/", getpid()))) return std::nullopt;
  return number_from<int>(place.filename().string());
}

int open_stream(const fs::path& path) {
  std::fflush(stdout);
  // A copy of the descriptor shares its offset, so that later output follows this.
  const std::optional<int> descriptor = own_descriptor(path);
  return descriptor ? dup(*descriptor) : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

std::string lower_case_extension(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

/// Closes the descriptor.
void write_pieces(int descriptor, const fs::path& path,
                  std::initializer_list<std::string_view> pieces) {
  gzFile file = gzdopen(descriptor, lower_case_extension(path) == ".gz" ? "wb" : "wbT");
  if (file == nullptr) fail_to_write(path, errno);
  const bool written = std::ranges::all_of(pieces, [&](std::string_view piece) {
    return gzfwrite(piece.data(), 1, piece.size(), file) == piece.size();
  });
  if (gzclose(file) != Z_OK || !written) fail_to_write(path, errno);
}

int flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int code = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  return code;
}

/// A hidden name, whose file is removed unless it has been moved.
class TemporaryFile {
 public:
  explicit TemporaryFile(const fs::path& beside)
      : path_(beside.parent_path() / fmt::format(".{}.{:08x}.partial", beside.filename().string(),
                                                 std::random_device()())) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void pass_on_access(const fs::path& earlier, const fs::path& file) {
  struct stat status{};
  if (stat(earlier.c_str(), &status) != 0) return;
  // The group's rights must not fall to another group.
  const bool same_group = chown(file.c_str(), static_cast<uid_t>(-1), status.st_gid) == 0;
  chmod(file.c_str(), status.st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : 0)));
}

/// Pipes and terminals can be shared; only files lose data.
bool are_one_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::is_regular_file(a, missing) && fs::equivalent(a, b, missing);
}

}  // namespace

bool is_stream(const fs::path& path) {
  std::error_code missing;
  return names_descriptor(place_of(path)) || fs::is_other(path, missing);
}

bool is_standard_output(const fs::path& path) {
  return !path.empty() && own_descriptor(path) == STDOUT_FILENO;
}

void check_output_path(const fs::path& path, const std::vector<fs::path>& inputs) {
  const fs::path place = place_of(path);
  const auto refuse = [&](const std::string& cause) { throw InputError(path.string(), cause); };
  if (fs::is_directory(place)) refuse("is a folder, not a file to write");
  if (!fs::is_directory(place.parent_path())) {
    refuse("cannot be written, as its folder does not exist");
  }
  if (!is_stream(path) && fs::exists(place) && access(place.c_str(), W_OK) != 0) {
    refuse("is write-protected");
  }
  for (const fs::path& input : inputs) {
    if (are_one_file(place, input == "-" ? "/dev/stdin" : input)) {
      refuse("this is also an input; choose another name for the output");
    }
  }
}

void check_output_paths(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  std::vector<fs::path> places;
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    check_output_path(output, inputs);
    const fs::path place = place_of(output);
    const auto is_same = [&](const fs::path& other) {
      return (other == place && place != "/dev/null") || are_one_file(other, place);
    };
    if (std::ranges::any_of(places, is_same)) {
      throw InputError(output.string(), "two outputs are this one file; give each its own name");
    }
    places.push_back(place);
  }
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  check_output_path(path);
  if (is_stream(path)) {
    const TemporaryFile temporary(fs::temp_directory_path() / "contactnet");
    write(temporary.path());
    return write_file(path, read_file(temporary.path()));
  }
  const fs::path place = place_of(path);
  const TemporaryFile temporary(place);
  write(temporary.path());
  if (const int code = flush_to_disk(temporary.path())) fail_to_write(path, code);
  pass_on_access(place, temporary.path());
  fs::rename(temporary.path(), place);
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
  if (is_stream(path)) return write_pieces(open_stream(path), path, {header, body});
  replace_file(path, [&](const fs::path& temporary) {
    // The file that this replaces may be private.
    const mode_t mode = fs::exists(path) ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    write_pieces(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), path,
                 {header, body});
  });
}

std::string extension_of(const fs::path& path) {
  return lower_case_extension(lower_case_extension(path) == ".gz" ? path.stem() : path);
}

}  // namespace contactnet
