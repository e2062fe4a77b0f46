#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include <contactnet/core/random.hpp>
#include <contactnet/models/inputs/residues.hpp>
#include <contactnet/train/data/corpus.hpp>

namespace contactnet {

struct SamplingSettings {
  /// Chains in a step, over all processes.
  int64_t batch = 2;
  /// The longest stretch of a chain that is trained on at once.
  int64_t crop = 256;
  /// Draw deep alignments more often, and members of large clusters less.
  bool balanced = false;
  /// Show chains that have an alignment backwards half of the time, and with some loop residues
  /// left out. A network then takes much longer to learn them by heart.
  bool varied = false;
  /// The share of long chains' crops that join two distant stretches. They teach far pairs at a
  /// short crop's cost.
  float joined = 0;
  /// The steps of an epoch; with 0, enough to draw each chain once.
  int64_t steps = 0;
  /// How much more often than others these are drawn: chains with an alignment; those with neither
  /// that nor a language model's features; complexes and chains with predicted structures; and,
  /// on top of those, alignments longer than a crop.
  float alignment_weight = 1;
  float bare_weight = 1;
  float rare_weight = 1;
  float long_weight = 1;
  /// Leave out the chains whose secondary structure and accessibility are both unknown.
  bool labelled_only = false;
};

/// A stretch of one chain, or two.
struct Crop {
  int64_t chain = 0;
  Residues residues;
  /// How they divide, at the end of a chain or between two stretches.
  ChainLayout chains;
};

/// Decides what each step trains on. The chains must outlive it.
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
  Residues select(int64_t chain, int64_t size, Random& random) const;
  Crop join(int64_t chain, int64_t size, Random& random) const;

  const std::vector<Chain>& chains_;
  SamplingSettings settings_;
  int64_t seed_;
  std::vector<int64_t> lengths_;
  std::vector<double> shares_;
  std::vector<Residues> loops_;
  mutable std::mutex mutex_;
  mutable int64_t planned_epoch_ = -1;
  mutable std::vector<std::vector<int64_t>> planned_;
};

}  // namespace contactnet
