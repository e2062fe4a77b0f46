#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <contactnet/core/archive.hpp>
#include <contactnet/kernels/context.hpp>
#include <contactnet/train/data/corpus.hpp>

namespace contactnet {

/// Tensors that depend on a chain's alignment and nothing else that `name` does not cover. Change
/// the name when the values would change: entries made under the old one are then not found.
struct CachedFeature {
  std::string name;
  std::function<NamedTensors(const Context&, const Chain&)> compute;
  /// Whether the values depend on the chain's true contacts too.
  bool reads_truth = false;
  /// Which chains fill() computes it for; all if empty.
  std::function<bool(const Chain&)> wanted;
};

/// A folder of HDF5 files, named by the alignment's content and the feature. Processes may share
/// it, and threads may read at once. An entry that is missing or damaged is computed again.
class FeatureCache {
 public:
  explicit FeatureCache(std::filesystem::path folder);

  /// Computes what is missing. Each process goes in an order of its own, so they share the work.
  void fill(const Context& context, const std::vector<Chain>& chains,
            const CachedFeature& feature) const;

  /// Calls `use` with the chain's entry, and again with a new one if that proves damaged.
  void read(const Chain& chain, const CachedFeature& feature,
            const std::function<void(const Archive&)>& use) const;

  Tensor tensor(const Chain& chain, const CachedFeature& feature, std::string_view name) const;

 private:
  std::filesystem::path path_of(const Chain& chain, const CachedFeature& feature) const;
  void store(const Context& context, const Chain& chain, const CachedFeature& feature) const;

  std::filesystem::path folder_;
};

}  // namespace contactnet
