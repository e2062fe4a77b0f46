#pragma once

#include <cstdint>
#include <vector>

#include <contactnet/train/data/corpus.hpp>

namespace contactnet {

struct SamplingSettings {
  /// Chains in a step, over all processes.
  int64_t batch = 2;
  /// The longest stretch of a chain that is trained on at once.
  int64_t crop = 256;
  /// Draw deep alignments more often, and members of large clusters less.
  bool balanced = false;
};

/// A stretch of one chain.
struct Crop {
  int64_t chain = 0;
  int64_t first = 0;
  int64_t size = 0;
};

/// Decides what each step trains on.
class Sampler {
 public:
  Sampler(const std::vector<Chain>& chains, const SamplingSettings& settings, int64_t seed);

  int64_t steps_per_epoch() const;
  /// Crops of one size. Chains of like length go together, so that little is cut off.
  std::vector<Crop> crops(int64_t epoch, int64_t step) const;

 private:
  std::vector<int64_t> order(int64_t epoch) const;

  SamplingSettings settings_;
  int64_t seed_;
  std::vector<int64_t> lengths_;
  std::vector<double> shares_;
};

}  // namespace contactnet
