#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace [[gnu::visibility("default")]] contactnet {

/// The CPUs in this process's affinity mask, within any CPU quota.
int available_threads();

/// Bytes of host memory that this process can still take: the least that the system, its control
/// groups and its resource limits leave.
int64_t available_host_memory();

/// By how much that falls once this many threads compute. They map far more than they touch, which
/// only the resource limits count.
int64_t memory_lost_to_threads(int threads);

/// What the system and the control groups (v1 or v2) leave, from the /proc and /sys under `root`.
int64_t unclaimed_memory(const std::filesystem::path& root);

/// The folder that holds libcontactnet, wherever it has been moved.
std::filesystem::path library_folder();

/// Such as "1.5 GB".
std::string format_bytes(int64_t bytes);

}  // namespace contactnet
