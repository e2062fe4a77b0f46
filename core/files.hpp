#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace contactnet {

/// A file's bytes, inflated if gzipped. "-" is standard input. Throws InputError.
std::string read_file(const std::filesystem::path& path);

/// Calls `write` with a temporary path, and moves the result to `path` once it is on disk. If
/// anything fails, an earlier file at `path` stays as it was.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write);

/// Writes a file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace contactnet
