#include <contactnet/models/language/locations.hpp>

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>

#include <contactnet/core/error.hpp>
#include <contactnet/models/language/esm_files.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

fs::path home_folder() {
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != 0) return home;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> text{};
  getpwuid_r(getuid(), &entry, text.data(), text.size(), &found);
  return found != nullptr ? found->pw_dir : "/";
}

/// As for the hub's own tools, a leading ~ is the home folder.
fs::path folder_from(const char* variable, const fs::path& otherwise) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == 0) return otherwise;
  return std::string_view(value).starts_with("~/") ? home_folder() / (value + 2) : value;
}

fs::path user_cache_folder() {
  return folder_from("XDG_CACHE_HOME", home_folder() / ".cache");
}

bool is_name_part(std::string_view part) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
  };
  return !part.empty() && part[0] != '.' && part[0] != '-' && std::ranges::all_of(part, is_allowed);
}

bool holds_a_model(const fs::path& folder) {
  const auto has = [&](std::string_view file) {
    std::error_code unreadable;
    return fs::exists(folder / file, unreadable);
  };
  return has(esm_config_file) && has(esm_vocabulary_file) &&
         (has(esm_weights_file) || has(esm_index_file));
}

}  // namespace

std::string hub_name(const std::string& name) {
  if (name == "esm2") return "facebook/esm2_t33_650M_UR50D";
  const size_t slash = name.find('/');
  const bool valid = slash != std::string::npos && is_name_part(name.substr(0, slash)) &&
                     is_name_part(name.substr(slash + 1));
  return valid ? name : "";
}

fs::path hub_cache_folder(const std::string& hub_name) {
  const fs::path home = folder_from("HF_HOME", user_cache_folder() / "huggingface");
  return folder_from("HF_HUB_CACHE", folder_from("HUGGINGFACE_HUB_CACHE", home / "hub")) /
         ("models--" + std::string(hub_name).replace(hub_name.find('/'), 1, "--"));
}

fs::path main_snapshot(const fs::path& cache_folder) {
  std::string commit;
  std::ifstream(cache_folder / "refs" / "main") >> commit;
  const fs::path snapshot = cache_folder / "snapshots" / commit;
  return is_name_part(commit) && holds_a_model(snapshot) ? snapshot : fs::path();
}

fs::path find_language_model(const std::string& name) {
  if (std::error_code unreadable; name != "esm2" && fs::is_directory(name, unreadable)) {
    const fs::path snapshot = main_snapshot(name);
    return snapshot.empty() ? fs::path(name) : snapshot;
  }
  if (hub_name(name).empty()) {
    throw InputError(name,
                     "a language model is esm2, a hub name such as "
                     "facebook/esm2_t12_35M_UR50D, or a folder; this is none of them");
  }
  const fs::path cache_folder = hub_cache_folder(hub_name(name));
  fs::path snapshot = main_snapshot(cache_folder);
  if (!snapshot.empty()) return snapshot;
  throw InputError(
      fmt::format("the language model {} is not in {}; run `contactnet fetch {}`, or "
                  "give --language-model a folder that holds it",
                  name, cache_folder.parent_path().string(), name));
}

fs::path packed_weights_folder() {
  return folder_from("CONTACTNET_CACHE", user_cache_folder() / "contactnet");
}

}  // namespace contactnet
