#pragma once

#include <cstdint>
#include <filesystem>

namespace contactnet {

/// The CPUs' worth of time that the control groups (v1 or v2) allow, rounded up, from the /proc and
/// /sys under `root`. Without a quota it is the largest value.
int64_t cpu_quota(const std::filesystem::path& root);

}  // namespace contactnet
