#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include <contactnet/core/random.hpp>
#include <contactnet/train/data/corpus.hpp>
#include <contactnet/train/data/selection.hpp>

namespace contactnet {

struct SamplingSettings {
  /// Chains in a step, over all processes.
  int64_t batch = 2;
  /// The longest stretch of a chain that is trained on at once.
  int64_t crop = 256;
  /// Draw deep alignments more often, and members of large clusters less.
  bool balanced = false;
  /// Show chains backwards half of the time, and with some loop residues left out. A network then
  /// takes much longer to learn them by heart.
  bool varied = false;
};

/// A stretch of one chain.
struct Crop {
  int64_t chain = 0;
  Selection residues;
};

/// Decides what each step trains on.
class Sampler {
 public:
  Sampler(const std::vector<Chain>& chains, const SamplingSettings& settings, int64_t seed);

  int64_t steps_per_epoch() const;
  /// Crops of one size. Chains of like length go together, so that little is cut off.
  /// Thread-safe.
  std::vector<Crop> crops(int64_t epoch, int64_t step) const;

 private:
  /// The chains of each step, each step's by rising length.
  std::vector<std::vector<int64_t>> plan(int64_t epoch) const;
  std::vector<int64_t> chains_of(int64_t epoch, int64_t step) const;
  Selection select(int64_t chain, int64_t size, Random& random) const;

  SamplingSettings settings_;
  int64_t seed_;
  std::vector<int64_t> lengths_;
  std::vector<double> shares_;
  std::vector<Selection> loops_;
  mutable std::mutex mutex_;
  mutable int64_t planned_epoch_ = -1;
  mutable std::vector<std::vector<int64_t>> planned_;
};

}  // namespace contactnet
