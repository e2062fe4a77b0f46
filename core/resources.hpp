#pragma once

#include <cstdint>
#include <string>

namespace contactnet {

/// The CPUs in this process's affinity mask.
int available_threads();

/// Bytes of host memory that this process can still take.
int64_t available_host_memory();

/// Such as "1.5 GB".
std::string format_bytes(int64_t bytes);

}  // namespace contactnet
