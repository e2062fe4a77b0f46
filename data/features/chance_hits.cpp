// A search with a loose threshold adds thousands of short pieces of unrelated proteins, or a whole
// foreign family, which drown the true homologues. As in an iterated search, a profile grows from
// the query by the rows that match it significantly.

#include <contactnet/data/features/chance_hits.hpp>

#include <algorithm>
#include <numbers>
#include <span>
#include <vector>

#include <contactnet/data/features/pssm.hpp>

namespace contactnet {
namespace {

/// An E-value of about 0.001 for a domain among 1e11 residues, the size of today's databases.
constexpr float significant_bits = 55;
constexpr int most_rounds = 8;
/// Fewer stray rows change nothing, and keeping them saves weighing the rows again.
constexpr double least_share = 0.05;

/// Chance matches are short, while curated alignments hold whole rows that no search would find.
bool is_short(std::span<const uint8_t> row) {
  constexpr int64_t a_domain = 120;
  const int64_t residues = std::ssize(row) - std::ranges::count(row, 0);
  return 4 * residues < 3 * std::ssize(row) && residues < a_domain;
}

/// Whether some stretch of the row, as it is aligned, matches the profile significantly.
bool matches(std::span<const uint8_t> row, const float* scores) {
  constexpr auto bits_a_unit = static_cast<float>(pssm_unit / std::numbers::ln2);
  constexpr float gap_opening = 3;
  constexpr float gap_extension = 0.3F;
  float bits = 0;
  bool in_gap = false;
  for (const uint8_t state : row) {
    bits += state > 0 ? bits_a_unit * scores[state - 1] : -(in_gap ? gap_extension : gap_opening);
    if (bits >= significant_bits) return true;
    bits = std::max(bits, 0.0F);
    in_gap = state == 0;
    scores += state_count - 1;
  }
  return false;
}

template <typename Wanted>
Alignment rows_where(const Alignment& alignment, Wanted wanted) {
  Alignment chosen{alignment.query, {}, alignment.source, alignment.chains};
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const std::span<const uint8_t> states = alignment.row(row);
    if (wanted(row)) chosen.states.insert(chosen.states.end(), states.begin(), states.end());
  }
  return chosen;
}

}  // namespace

std::optional<Alignment> without_chance_hits(const Alignment& alignment) {
  const int64_t depth = alignment.depth();
  std::vector<bool> linked(depth);
  std::vector<bool> doubtful(depth);
  linked[0] = true;
  for (int64_t row = 1; row < depth; ++row) doubtful[row] = is_short(alignment.row(row));
  const auto matter = [&] {
    return static_cast<double>(std::ranges::count(doubtful, true)) >
           least_share * static_cast<double>(depth);
  };
  bool grew = true;
  for (int round = 0; round < most_rounds && grew && matter(); ++round) {
    const Tensor profile = position_specific_scores(
        rows_where(alignment, [&](int64_t row) -> bool { return linked[row]; }));
    grew = false;
    for (int64_t row = 1; row < depth; ++row) {
      if (linked[row] || !matches(alignment.row(row), profile.data())) continue;
      linked[row] = grew = true;
      doubtful[row] = false;
    }
  }
  // Where many of the unlinked rows are whole, they are a remote branch of the family.
  const bool mostly_short =
      4 * std::ranges::count(doubtful, true) >= 3 * std::ranges::count(linked, false);
  if (!matter() || !mostly_short) return std::nullopt;
  return rows_where(alignment, [&](int64_t row) { return !doubtful[row]; });
}

}  // namespace contactnet
