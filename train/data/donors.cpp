#include <contactnet/train/data/donors.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include <contactnet/train/data/map_maker.hpp>

namespace contactnet {
namespace {

/// Each residue's distance to the fourth after it: about 6 angstroms in a helix and 13 in a strand.
std::vector<float> spans_of(const NativeContacts& native, float unknown) {
  constexpr int64_t step = 4;
  std::vector<float> spans(std::max<int64_t>(native.length - step, 0), unknown);
  for (int64_t i = 0; i < std::ssize(spans) && !native.distances.empty(); ++i) {
    const float span = native.distances[i * native.length + i + step];
    if (!std::isnan(span)) spans[i] = span;
  }
  return spans;
}

}  // namespace

NativeContacts any_fold(int64_t length, const Chain& chain, const std::vector<Chain>& others,
                        Random& random) {
  const Chain* donor = &pick_decoy(chain, others, random);
  for (int tries = 0; tries < 12 && (donor->length < length || donor->length > 1.4 * length);
       ++tries)
    donor = &pick_decoy(chain, others, random);
  return select_truth(donor->native, whole_chain(std::min(donor->length, 3 * length / 2)), {});
}

NativeContacts lookalike(const NativeContacts& truth, const Chain& chain,
                         const std::vector<Chain>& others, Random& random) {
  constexpr int donors = 1500;
  // An unresolved residue fits anything in the truth, and nothing in a donor.
  constexpr float middling = 10;
  constexpr float unlikely = 50;
  const std::vector<float> wanted = spans_of(truth, middling);
  const Chain* best = nullptr;
  Residues residues(truth.length);
  float least = std::numeric_limits<float>::infinity();
  for (int tries = 0; tries < donors; ++tries) {
    const Chain& donor = pick_decoy(chain, others, random);
    // A small part of a large fold would not be compact.
    if (donor.length < truth.length || donor.length > 3 * truth.length / 2) continue;
    const std::vector<float> spans = spans_of(donor.native, unlikely);
    for (int64_t first = 0; first + truth.length <= donor.length; ++first) {
      const float unlike =
          std::transform_reduce(wanted.begin(), wanted.end(), spans.begin() + first, 0.0F,
                                std::plus(), [](float a, float b) { return std::abs(a - b); });
      if (unlike >= least) continue;
      least = unlike;
      best = &donor;
      std::iota(residues.begin(), residues.end(), first);
    }
  }
  if (best == nullptr) return any_fold(truth.length, chain, others, random);
  return select_truth(best->native, residues, {});
}

}  // namespace contactnet
