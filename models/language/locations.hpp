#pragma once

#include <filesystem>
#include <string>

namespace contactnet {

/// OWNER/MODEL for "esm2" or a name on the hub; empty for anything else.
std::string hub_name(const std::string& name);

/// Where the hub's own tools keep this model, whether or not it is there. The folder holds
/// refs/main, snapshots/COMMIT/FILE and blobs/CHECKSUM.
std::filesystem::path hub_cache_folder(const std::string& hub_name);

/// The snapshot there that refs/main names, if it has a model's files; otherwise empty.
std::filesystem::path main_snapshot(const std::filesystem::path& cache_folder);

/// The folder that holds the files of "esm2", a name on the hub, or a folder. Throws InputError,
/// with the command that fetches the model, if there is none.
std::filesystem::path find_language_model(const std::string& name);

/// Where packed weights are kept.
std::filesystem::path packed_weights_folder();

}  // namespace contactnet
