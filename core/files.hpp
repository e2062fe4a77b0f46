#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace contactnet {

/// A file's bytes in order, inflated if gzipped. "-" is standard input. Throws InputError.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// Returns the number read, which is less than `count` only at the end.
  size_t read(char* target, size_t count);

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

/// All the bytes of an InputFile.
std::string read_file(const std::filesystem::path& path);

/// Throws InputError if `path` is a folder, lies in one that does not exist, or is one of `inputs`.
void check_output_path(const std::filesystem::path& path,
                       const std::vector<std::filesystem::path>& inputs = {});

/// Calls `write` with a temporary path, and moves the result to `path` once it is on disk. If
/// anything fails, an earlier file at `path` stays as it was.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write);

/// Removes the temporary files that a killed replace_file left in a folder which no process is
/// writing to.
void remove_unfinished_files(const std::filesystem::path& folder);

/// Writes a file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view bytes);
void write_file(const std::filesystem::path& path, std::string_view header, std::string_view body);

}  // namespace contactnet
