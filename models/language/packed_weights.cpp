#include <contactnet/models/language/packed_weights.hpp>

#include <fmt/format.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <utility>

#include <contactnet/core/error.hpp>
#include <contactnet/core/fingerprint.hpp>
#include <contactnet/kernels/transformer.hpp>
#include <contactnet/models/language/locations.hpp>
#include <contactnet/models/language/safetensors.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

std::string checksum(const NamedTensors& matrices) {
  Fingerprint fingerprint;
  for (const auto& [name, matrix] : matrices) {
    fingerprint.add(name).add({matrix.data<char>(), static_cast<size_t>(matrix.bytes())});
  }
  return fingerprint.text();
}

std::string text_of(fs::file_time_type time) {
  return fmt::to_string(std::chrono::file_clock::to_sys(time).time_since_epoch().count());
}

/// The checksum would add a sixth to a short chain's time, so it is left out for a file that still
/// has the date that it was given.
std::optional<NamedTensors> open_if_sound(const fs::path& path, const std::string& stamp) {
  try {
    const Safetensors file(path);
    Metadata metadata = file.metadata();
    if (metadata["stamp"] != stamp) return {};
    NamedTensors matrices;
    for (const auto& entry : file.entries()) matrices[entry.first] = file.view(entry.first);
    const bool untouched = metadata["date"] == text_of(fs::last_write_time(path));
    if (untouched || metadata["checksum"] == checksum(matrices)) return matrices;
  } catch (const std::runtime_error&) {
    return {};
  }
  return {};
}

void store(const fs::path& path, const NamedTensors& matrices, const std::string& stamp) {
  // Any file system can hold a whole minute, and no later write is given a past one.
  const fs::file_time_type date =
      std::chrono::floor<std::chrono::minutes>(std::chrono::file_clock::now()) -
      std::chrono::minutes(1);
  fs::create_directories(path.parent_path());
  write_safetensors(path, matrices,
                    {{"stamp", stamp}, {"checksum", checksum(matrices)}, {"date", text_of(date)}});
  std::error_code not_ours;
  fs::last_write_time(path, date, not_ours);
}

}  // namespace

NamedTensors cached_packed_weights(const Context& context, const std::string& fingerprint,
                                   const std::string& stamp,
                                   const std::function<NamedTensors()>& pack) {
  const fs::path path = packed_weights_folder() /
                        fmt::format("{}.v{}.safetensors", fingerprint, packed_matrix_version);
  if (std::optional<NamedTensors> stored = open_if_sound(path, stamp)) return std::move(*stored);
  NamedTensors matrices = pack();
  try {
    store(path, matrices, stamp);
  } catch (const std::runtime_error& error) {
    context.observer().warn(
        fmt::format("the language model will be packed again on each run, unless "
                    "CONTACTNET_CACHE names a folder that can be written ({})",
                    error.what()));
  }
  return matrices;
}

}  // namespace contactnet
