#include <contactnet/train/data/sampler.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <string>

#include <contactnet/core/random.hpp>

namespace contactnet {

Sampler::Sampler(const std::vector<Chain>& chains, const SamplingSettings& settings, int64_t seed)
    : settings_(settings), seed_(seed) {
  std::map<std::string, double> cluster_sizes;
  for (const Chain& chain : chains) ++cluster_sizes[chain.files.cluster];
  for (const Chain& chain : chains) {
    const double depth = std::clamp(static_cast<double>(chain.depth), 100.0, 3000.0);
    lengths_.push_back(chain.length);
    shares_.push_back(settings.balanced
                          ? std::pow(depth, 0.25) / std::sqrt(cluster_sizes[chain.files.cluster])
                          : 1);
  }
}

int64_t Sampler::steps_per_epoch() const {
  return (std::ssize(lengths_) + settings_.batch - 1) / settings_.batch;
}

std::vector<int64_t> Sampler::order(int64_t epoch) const {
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
  return drawn;
}

std::vector<Crop> Sampler::crops(int64_t epoch, int64_t step) const {
  std::vector<int64_t> groups(steps_per_epoch());
  std::iota(groups.begin(), groups.end(), 0);
  std::ranges::shuffle(groups, Random{seed_, epoch, -1}.engine());
  const std::vector<int64_t> drawn = order(epoch);
  const auto chains = std::span(drawn).subspan(groups.at(step) * settings_.batch, settings_.batch);

  const int64_t size = std::min(settings_.crop, lengths_[chains.front()]);
  Random random{seed_, epoch, step};
  std::vector<Crop> result;
  for (const int64_t chain : chains)
    result.push_back({chain, random.integer(0, lengths_[chain] - size), size});
  return result;
}

}  // namespace contactnet
