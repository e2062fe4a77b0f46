#include <contactnet/models/language/packed_weights.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include <contactnet/core/error.hpp>
#include <contactnet/core/fingerprint.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/transformer.hpp>
#include <contactnet/models/language/locations.hpp>
#include <contactnet/models/language/safetensors.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

std::string checksum(const NamedTensors& matrices, int threads) {
  const std::vector<NamedTensors::value_type> list(matrices.begin(), matrices.end());
  std::vector<Fingerprint> parts(list.size());
  cpu::parallel_tasks(threads, std::ssize(list), [&](int, int64_t index) {
    const auto& [name, matrix] = list[index];
    parts[index].add(name).add({matrix.data<char>(), static_cast<size_t>(matrix.bytes())});
  });
  Fingerprint whole;
  for (const Fingerprint& part : parts) whole.add(part.text());
  return whole.text();
}

std::optional<NamedTensors> open_if_sound(const fs::path& path, const std::string& stamp,
                                          int threads) {
  try {
    const Safetensors file(path);
    Metadata metadata = file.metadata();
    if (metadata["stamp"] != stamp) return {};
    NamedTensors matrices;
    for (const auto& entry : file.entries()) matrices[entry.first] = file.view(entry.first);
    if (metadata["checksum"] == checksum(matrices, threads)) return matrices;
  } catch (const InputError&) {
    return {};
  }
  return {};
}

}  // namespace

NamedTensors cached_packed_weights(const Context& context, const std::string& fingerprint,
                                   const std::string& stamp,
                                   const std::function<NamedTensors()>& pack) {
  const fs::path path = packed_weights_folder() /
                        fmt::format("{}.v{}.safetensors", fingerprint, packed_matrix_version);
  if (std::optional<NamedTensors> stored = open_if_sound(path, stamp, context.threads()))
    return std::move(*stored);
  NamedTensors matrices = pack();
  try {
    fs::create_directories(path.parent_path());
    write_safetensors(path, matrices,
                      {{"stamp", stamp}, {"checksum", checksum(matrices, context.threads())}});
  } catch (const std::runtime_error& error) {
    context.observer().warn(
        fmt::format("the language model will be packed again on each run, unless "
                    "CONTACTNET_CACHE names a folder that can be written ({})",
                    error.what()));
  }
  return matrices;
}

}  // namespace contactnet
