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
Residues loop_residues(const Chain& chain) {
  Residues loops;
  for (int64_t i = 0; i < chain.length && chain.secondary_structure; ++i) {
    if (chain.secondary_structure.data()[3 * i + 2] > 0.5F) loops.push_back(i);
  }
  return loops;
}

float weight_of(const Chain& chain, const SamplingSettings& settings) {
  if (settings.labelled_only && !chain.secondary_structure && !chain.accessibility) return 0;
  if (chain.has_alignment()) return settings.alignment_weight;
  if (chain.native.chains.count() > 1 || std::ranges::any_of(chain.maps, &ContactMap::complete))
    return settings.rare_weight;
  return chain.with_language ? 1 : settings.bare_weight;
}

ChainLayout layout_of(const Residues& residues, const ChainLayout& chains) {
  const int64_t first = std::ranges::count_if(
      residues, [&](int64_t i) { return chains.chain_of(i) == chains.chain_of(residues[0]); });
  return first == std::ssize(residues) ? ChainLayout()
                                       : ChainLayout({first, std::ssize(residues) - first});
}

}  // namespace

Sampler::Sampler(const std::vector<Chain>& chains, const SamplingSettings& settings, int64_t seed)
    : chains_(chains), settings_(settings), seed_(seed) {
  std::map<std::string, double> cluster_sizes;
  for (const Chain& chain : chains) ++cluster_sizes[chain.files.cluster];
  for (const Chain& chain : chains) {
    const double depth = std::clamp(static_cast<double>(chain.depth), 100.0, 3000.0);
    lengths_.push_back(chain.length);
    loops_.push_back(loop_residues(chain));
    shares_.push_back(settings.balanced
                          ? std::pow(depth, 0.25) / std::sqrt(cluster_sizes[chain.files.cluster])
                          : 1);
    shares_.back() *= weight_of(chain, settings);
    if (chain.has_alignment() && chain.length > settings.crop)
      shares_.back() *= settings.long_weight;
  }
}

int64_t Sampler::steps_per_epoch() const {
  return settings_.steps > 0
             ? settings_.steps
             : divide_up(std::ssize(shares_) - std::ranges::count(shares_, 0), settings_.batch);
}

std::vector<std::vector<int64_t>> Sampler::plan(int64_t epoch) const {
  Random random{seed_, epoch};
  // Evenly spaced draws give each chain as near its share as whole numbers allow.
  const int64_t count = steps_per_epoch() * settings_.batch;
  const double spacing = std::reduce(shares_.begin(), shares_.end()) / static_cast<double>(count);
  std::vector<int64_t> drawn;
  double ahead = random.uniform(0.001F, 0.999F) * spacing;
  for (int64_t chain = 0; std::ssize(drawn) < count; ++chain) {
    ahead -= shares_.at(chain);
    while (ahead < 0 && std::ssize(drawn) < count) {
      drawn.push_back(chain);
      ahead += spacing;
    }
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
  for (const int64_t chain : chains) {
    const ChainLayout& layout = chains_[chain].native.chains;
    const bool spare_length = 4 * lengths_[chain] > 5 * size;
    if (settings_.joined > 0 && spare_length &&
        (layout.count() > 1 || random.chance(settings_.joined))) {
      result.push_back(join(chain, size, random));
      continue;
    }
    const Residues residues = select(chain, size, random);
    result.push_back({chain, residues, layout_of(residues, layout)});
  }
  return result;
}

Residues Sampler::select(int64_t chain, int64_t size, Random& random) const {
  Residues residues = whole_chain(lengths_[chain]);
  if (settings_.varied && chains_[chain].has_alignment()) {
    const int64_t spare = std::min(std::ssize(residues) - size, std::ssize(loops_[chain]) / 5);
    Residues left_out;
    std::ranges::sample(loops_[chain], std::back_inserter(left_out), random.integer(0, spare),
                        random.engine());
    std::erase_if(residues, [&](int64_t i) { return std::ranges::count(left_out, i) > 0; });
    if (random.chance(0.5F)) std::ranges::reverse(residues);
  }
  const auto first = residues.begin() + random.integer(0, std::ssize(residues) - size);
  return {first, first + size};
}

// Of a few random pairs of stretches, the one with the most contacts between them is taken, since
// most such pairs have none.
Crop Sampler::join(int64_t chain, int64_t size, Random& random) const {
  const NativeContacts& native = chains_[chain].native;
  Crop best{chain};
  int64_t most = -1;
  for (int64_t tries = random.integer(1, 4); tries > 0; --tries) {
    const int64_t border = native.chains.count() > 1
                               ? native.chains.start(1)
                               : random.integer(size / 3, native.length - size / 3);
    const int64_t before =
        std::clamp(random.integer(size / 3, 2 * size / 3), size - (native.length - border), border);
    const int64_t first = random.integer(0, border - before);
    const int64_t second = random.integer(border, native.length - (size - before));
    Residues residues(size);
    std::iota(residues.begin(), residues.begin() + before, first);
    std::iota(residues.begin() + before, residues.end(), second);
    int64_t contacts = 0;
    for (int64_t a = 0; a < before; ++a) {
      for (int64_t b = before; b < size; ++b)
        contacts += native.label(residues[a], residues[b]) == PairLabel::contact ? 1 : 0;
    }
    if (contacts > most) best = {chain, residues, ChainLayout({before, size - before})};
    most = std::max(most, contacts);
  }
  return best;
}

}  // namespace contactnet
