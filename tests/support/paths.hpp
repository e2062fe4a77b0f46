#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace contactnet::test {

/// A file of the checkout.
std::filesystem::path source_path(const std::filesystem::path& relative);

/// A file of the reference data beside the checkout. Skips the test if it is not there.
std::filesystem::path shared_path(const std::filesystem::path& relative);

/// A new empty folder, removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace contactnet::test
