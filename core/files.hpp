#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace [[gnu::visibility("default")]] contactnet {

/// A file's bytes in order, inflated if gzipped. "-" is standard input. Throws InputError.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Returns the number read, which is less than `count` only at the end.
  size_t read(char* target, size_t count);

 private:
  class Source;
  std::unique_ptr<Source> source_;
};

/// All the bytes of an InputFile. `inspect` sees each piece as it comes, and may throw.
std::string read_file(const std::filesystem::path& path,
                      const std::function<void(std::string_view)>& inspect = {});

/// Whether the path is "-", a pipe, a device, or the name of an open descriptor, such as
/// /dev/stdout. These are written to as they stand, and never replaced.
bool is_stream(const std::filesystem::path& path);

/// Whether what is written to the path goes to this process's standard output.
bool is_standard_output(const std::filesystem::path& path);

/// Throws InputError if `path` is a folder, lies in one that does not exist, is write-protected, or
/// is one of `inputs`.
void check_output_path(const std::filesystem::path& path,
                       const std::vector<std::filesystem::path>& inputs = {});

/// The same for each output that is not empty; also throws if two of them are one file.
void check_output_paths(const std::vector<std::filesystem::path>& outputs,
                        const std::vector<std::filesystem::path>& inputs);

/// Calls `write` with a temporary path, and moves the result to `path` once it is on disk. An
/// earlier file passes on its permissions, and stays as it was if anything fails.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write);

/// Removes the temporary files that a killed replace_file left in a folder which no process is
/// writing to.
void remove_unfinished_files(const std::filesystem::path& folder);

/// Writes a file whole or not at all, gzipped if its name ends in .gz. "-" is standard output.
void write_file(const std::filesystem::path& path, std::string_view bytes);
void write_file(const std::filesystem::path& path, std::string_view header, std::string_view body);

/// The extension that names a file's format: in lower case, with its dot, and before any .gz.
std::string extension_of(const std::filesystem::path& path);

}  // namespace contactnet
