#include "tests/gpu/double/ledger.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <string>

namespace gpu_double {

Ledger ledger;

namespace {

struct KernelCounts {
  int64_t launches = 0;
  int64_t most_threads = 0;
};

auto& calls = *new std::map<std::string, int64_t>;
auto& kernels = *new std::map<const void*, KernelCounts>;

/// Kernels are local to their files, so only the module's full symbol table names them.
std::string name_of(const void* kernel) {
  Dl_info module{};
  dladdr(kernel, &module);
  const auto offset = static_cast<const char*>(kernel) - static_cast<char*>(module.dli_fbase);
  const std::string command =
      fmt::format("'{}' -Cfe '{}' {:#x}", ADDR2LINE, module.dli_fname, offset);
  std::array<char, 1024> signature{};
  if (FILE* pipe = popen(command.c_str(), "r")) {  // NOLINT(bugprone-command-processor)
    if (std::fgets(signature.data(), signature.size(), pipe) == nullptr) signature = {};
    pclose(pipe);
  }
  std::cmatch name;
  return std::regex_search(signature.data(), name, std::regex(R"((\w+)[<(])")) ? name.str(1) : "?";
}

template <typename Number>
void add(nlohmann::json& total, Number amount) {
  total = amount + (total.is_null() ? 0 : total.get<Number>());
}

[[gnu::destructor]] void write_ledger() {
  const char* path = std::getenv("GPU_DOUBLE_LEDGER");
  if (path == nullptr || *path == '\0') return;
  // A command may be several processes.
  const int lock = open(path, O_RDONLY | O_CLOEXEC);
  flock(lock, LOCK_EX);
  nlohmann::json totals = nlohmann::json::parse(std::ifstream(path));
  add(totals["launches"], ledger.launches);
  add(totals["graph_nodes"], ledger.graph_nodes);
  add(totals["host_waits"], ledger.host_waits);
  add(totals["allocations"], ledger.allocations);
  add(totals["bytes_copied"], ledger.bytes_copied);
  add(totals["flops"]["tensor_cores"], ledger.tensor_core_flops);
  add(totals["flops"]["float32"], ledger.float32_flops);
  add(totals["flops"]["float64"], ledger.float64_flops);
  for (const auto& [name, count] : calls) add(totals["calls"][name], count);
  for (const auto& [kernel, counts] : kernels) {
    nlohmann::json& entry = totals["kernels"][name_of(kernel)];
    add(entry["launches"], counts.launches);
    entry["most_threads"] = std::max(counts.most_threads, entry.value("most_threads", int64_t{0}));
  }
  std::ofstream(path) << totals.dump(2) << '\n';
  close(lock);
}

}  // namespace

void count_call(const char* name) {
  ++ledger.launches;
  ++calls[name];
}

void count_kernel(const void* kernel, int64_t threads) {
  ++ledger.launches;
  KernelCounts& counts = kernels[kernel];
  ++counts.launches;
  counts.most_threads = std::max(counts.most_threads, threads);
}

}  // namespace gpu_double

const gpu_double::Ledger* gpu_double_ledger() {
  return &gpu_double::ledger;
}
