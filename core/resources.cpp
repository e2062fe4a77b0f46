#include <contactnet/core/resources.hpp>

#include <dlfcn.h>
#include <fmt/format.h>
#include <omp.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <limits>
#include <optional>
#include <sstream>
#include <string_view>

#include <contactnet/core/cpu_quota.hpp>
#include <contactnet/core/error.hpp>
#include <contactnet/core/numbers.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

constexpr int64_t unlimited = std::numeric_limits<int64_t>::max();
constexpr int64_t kibibyte = 1024;

/// The number on the line that starts with the word `key`; with no key, the file's first.
std::optional<int64_t> read_number(const fs::path& path, std::string_view key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    if (!key.empty()) words >> word;
    if (int64_t number = 0; word == key && words >> number) return number;
  }
  return std::nullopt;
}

struct CgroupFiles {
  const char* limit;
  const char* usage;
  const char* inactive_cache;
  const char* active_cache;
};

constexpr CgroupFiles cgroup_v1{"memory.limit_in_bytes", "memory.usage_in_bytes",
                                "total_inactive_file", "total_active_file"};
constexpr CgroupFiles cgroup_v2{"memory.max", "memory.current", "inactive_file", "active_file"};

int64_t room_in_group(const fs::path& folder, const CgroupFiles& files) {
  const std::optional<int64_t> limit = read_number(folder / files.limit);
  if (!limit) return unlimited;
  // Cached files count as usage, but are dropped when memory is wanted.
  const int64_t cache = read_number(folder / "memory.stat", files.inactive_cache).value_or(0) +
                        read_number(folder / "memory.stat", files.active_cache).value_or(0);
  return *limit - std::max<int64_t>(read_number(folder / files.usage).value_or(0) - cache, 0);
}

int64_t cpus_in_group(const fs::path& folder, bool is_v2) {
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(folder / (is_v2 ? "cpu.max" : "cpu.cfs_quota_us")) >> quota >> period;
  if (!is_v2) period = read_number(folder / "cpu.cfs_period_us").value_or(0);
  return quota > 0 && period > 0 ? divide_up(quota, period) : unlimited;
}

// A scheduler sets a limit on an ancestor of the process's group, and a container sees its own
// group at the top, so every level counts.
int64_t least_in_groups(const fs::path& root, const std::string& controller,
                        const std::function<int64_t(const fs::path&, bool is_v2)>& limit_in) {
  int64_t least = unlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    const bool is_v2 = controllers.empty();
    if (!is_v2 && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    fs::path folder = root / "sys/fs/cgroup" / (is_v2 ? "" : controller);
    least = std::min(least, limit_in(folder, is_v2));
    for (const fs::path& level : fs::path(group).relative_path())
      least = std::min(least, limit_in(folder /= level, is_v2));
  }
  return least;
}

int64_t room_under_limit(int resource, std::string_view usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<int64_t>(limit.rlim_cur) -
         read_number("/proc/self/status", usage_key).value_or(0) * kibibyte;
}

int64_t room_under_limits() {
  return std::min(room_under_limit(RLIMIT_AS, "VmSize:"), room_under_limit(RLIMIT_DATA, "VmData:"));
}

}  // namespace

int64_t cpu_quota(const fs::path& root) {
  return least_in_groups(root, "cpu", cpus_in_group);
}

int available_threads() {
  return static_cast<int>(std::min<int64_t>(omp_get_num_procs(), cpu_quota("/")));
}

int64_t unclaimed_memory(const fs::path& root) {
  const std::optional<int64_t> free = read_number(root / "proc/meminfo", "MemAvailable:");
  return std::min(free ? *free * kibibyte : unlimited,
                  least_in_groups(root, "memory", [](const fs::path& folder, bool is_v2) {
                    return room_in_group(folder, is_v2 ? cgroup_v2 : cgroup_v1);
                  }));
}

int64_t available_host_memory() {
  return std::max<int64_t>(std::min(unclaimed_memory("/"), room_under_limits()), 0);
}

int64_t memory_lost_to_threads(int threads) {
  // OpenBLAS's buffer, a malloc arena and a stack. OpenBLAS ends the process if it cannot map one.
  constexpr int64_t mapped_by_thread = int64_t{128 + 64 + 8} << 20;
  const int64_t left = std::max<int64_t>(room_under_limits() - threads * mapped_by_thread, 0);
  return std::max<int64_t>(available_host_memory() - left, 0);
}

fs::path library_folder() {
  Dl_info library{};
  if (dladdr(&cgroup_v1, &library) == 0) throw Error("cannot tell where libcontactnet is");
  return fs::canonical(library.dli_fname).parent_path();
}

std::string format_bytes(int64_t bytes) {
  const auto amount = static_cast<double>(bytes);
  return amount >= 1e9 ? fmt::format("{:.1f} GB", amount / 1e9)
                       : fmt::format("{:.1f} MB", amount / 1e6);
}

}  // namespace contactnet
