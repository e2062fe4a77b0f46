#include "tests/support/paths.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>

namespace contactnet::test {
namespace fs = std::filesystem;

fs::path source_path(const fs::path& relative) {
  // A test bundle runs far from where it was built.
  const char* moved = std::getenv("CONTACTNET_SOURCE_DIR");
  return fs::path(moved != nullptr ? moved : CONTACTNET_SOURCE_DIR) / relative;
}

fs::path shared_path(const fs::path& relative) {
  fs::path path = source_path("../shared") / relative;
  if (!fs::exists(path)) SKIP("no reference data at " << path);
  return path;
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "contactnet-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const std::string& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  write_file(file, bytes);
  return file;
}

}  // namespace contactnet::test
