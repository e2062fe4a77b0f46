#include <contactnet/core/resources.hpp>

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

namespace contactnet {

int available_threads() {
  return omp_get_num_procs();
}

int64_t available_host_memory() {
  return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

std::string format_bytes(int64_t bytes) {
  const auto amount = static_cast<double>(bytes);
  return amount >= 1e9 ? fmt::format("{:.1f} GB", amount / 1e9)
                       : fmt::format("{:.1f} MB", amount / 1e6);
}

}  // namespace contactnet
