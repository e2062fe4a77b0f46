#include <contactnet/train/data/sampler.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>

#include <contactnet/core/numbers.hpp>

namespace contactnet {
namespace {

/// The most of a chain that a varied crop leaves out.
constexpr float most_left_out = 0.1F;

/// The residues that are known to be in neither a helix nor a strand.
Selection loop_residues(const Chain& chain) {
  Selection loops;
  for (int64_t i = 0; i < chain.length && chain.secondary_structure; ++i) {
    if (chain.secondary_structure.data()[3 * i + 2] > 0.5F) loops.push_back(i);
  }
  return loops;
}

}  // namespace

Sampler::Sampler(const std::vector<Chain>& chains, const SamplingSettings& settings, int64_t seed)
    : settings_(settings), seed_(seed) {
  std::map<std::string, double> cluster_sizes;
  for (const Chain& chain : chains) ++cluster_sizes[chain.files.cluster];
  for (const Chain& chain : chains) {
    const double depth = std::clamp(static_cast<double>(chain.depth), 100.0, 3000.0);
    lengths_.push_back(chain.length);
    loops_.push_back(loop_residues(chain));
    shares_.push_back(settings.balanced
                          ? std::pow(depth, 0.25) / std::sqrt(cluster_sizes[chain.files.cluster])
                          : 1);
  }
}

int64_t Sampler::steps_per_epoch() const {
  return divide_up(std::ssize(lengths_), settings_.batch);
}

std::vector<std::vector<int64_t>> Sampler::plan(int64_t epoch) const {
  Random random{seed_, epoch};
  // Evenly spaced draws give each chain as near its share as whole numbers allow.
  const int64_t count = steps_per_epoch() * settings_.batch;
  const double spacing = std::reduce(shares_.begin(), shares_.end()) / static_cast<double>(count);
  std::vector<int64_t> drawn;
  double ahead = random.uniform(0.001F, 0.999F) * spacing;
  for (int64_t chain = 0; std::ssize(drawn) < count; ++chain) {
    for (ahead -= shares_.at(chain); ahead < 0 && std::ssize(drawn) < count; ahead += spacing)
      drawn.push_back(chain);
  }
  std::ranges::shuffle(drawn, random.engine());
  const int64_t window = 32 * settings_.batch;
  for (int64_t first = 0; first < count; first += window) {
    std::stable_sort(drawn.begin() + first, drawn.begin() + std::min(first + window, count),
                     [&](int64_t a, int64_t b) { return lengths_[a] < lengths_[b]; });
  }
  std::vector<std::vector<int64_t>> steps;
  for (auto first = drawn.begin(); first != drawn.end(); first += settings_.batch)
    steps.emplace_back(first, first + settings_.batch);
  std::ranges::shuffle(steps, Random{seed_, epoch, -1}.engine());
  return steps;
}

std::vector<int64_t> Sampler::chains_of(int64_t epoch, int64_t step) const {
  const std::lock_guard lock(mutex_);
  if (epoch != planned_epoch_) planned_ = plan(epoch);
  planned_epoch_ = epoch;
  return planned_.at(step);
}

std::vector<Crop> Sampler::crops(int64_t epoch, int64_t step) const {
  const std::vector<int64_t> chains = chains_of(epoch, step);
  Random random{seed_, epoch, step};
  int64_t size = lengths_[chains.front()];
  if (settings_.varied)
    size -= static_cast<int64_t>(random.uniform(0, most_left_out) * static_cast<float>(size));
  size = std::min(size, settings_.crop);
  std::vector<Crop> result;
  result.reserve(chains.size());
  for (const int64_t chain : chains) result.push_back({chain, select(chain, size, random)});
  return result;
}

Selection Sampler::select(int64_t chain, int64_t size, Random& random) const {
  Selection residues = whole_chain(lengths_[chain]);
  if (settings_.varied) {
    const int64_t spare = std::min(std::ssize(residues) - size, std::ssize(loops_[chain]) / 5);
    Selection left_out;
    std::ranges::sample(loops_[chain], std::back_inserter(left_out), random.integer(0, spare),
                        random.engine());
    std::erase_if(residues, [&](int64_t i) { return std::ranges::count(left_out, i) > 0; });
    if (random.chance(0.5F)) std::ranges::reverse(residues);
  }
  const auto first = residues.begin() + random.integer(0, std::ssize(residues) - size);
  return {first, first + size};
}

}  // namespace contactnet
