#include <contactnet/data/formats/chain_matching.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/sequence_alignment.hpp>

namespace contactnet {
namespace {

/// Bonded C-alpha atoms are 3.8 angstroms apart.
constexpr float longest_bond = 4.3F;

bool is_break_before(const StructureChain& chain, size_t index) {
  return index > 0 &&
         distance(chain.residues[index - 1].alpha, chain.residues[index].alpha) > longest_bond;
}

struct Agreement {
  int identical = 0;
  int conflicting = 0;

  double identity() const { return identical / std::max(1.0, 0.0 + identical + conflicting); }
};

Agreement agreement_of(const ChainMatch& match, std::string_view query) {
  Agreement agreement;
  for (size_t position = 0; position < query.size(); ++position) {
    if (match.residue_at[position] < 0) continue;
    const char letter = match.chain->residues[match.residue_at[position]].letter;
    agreement.identical += letter == query[position] && is_amino_acid(letter);
    agreement.conflicting += conflict(letter, query[position]);
  }
  return agreement;
}

/// The match that follows the author's numbers, from the offset that most aligned residues have.
ChainMatch match_by_numbers(const ChainMatch& aligned) {
  const std::vector<Residue>& residues = aligned.chain->residues;
  const int64_t length = std::ssize(aligned.residue_at);
  std::vector<int64_t> offsets;
  for (int64_t position = 0; position < length; ++position) {
    const int index = aligned.residue_at[position];
    if (index >= 0) offsets.push_back(residues[index].number - position);
  }
  if (offsets.empty()) return aligned;
  const auto median = offsets.begin() + std::ssize(offsets) / 2;
  std::ranges::nth_element(offsets, median);
  ChainMatch numbered{aligned.chain, std::vector<int>(length, -1)};
  for (int index = 0; index < std::ssize(residues); ++index) {
    if (index > 0 && residues[index].number <= residues[index - 1].number) return aligned;
    const int64_t position = residues[index].number - *median;
    if (position >= 0 && position < length) numbered.residue_at[position] = index;
  }
  return numbered;
}

struct Candidate {
  ChainMatch match;
  Agreement agreement;

  /// 0 for an unrelated chain. A chain's own protein beats a relative that covers more.
  int merit() const {
    return std::max(agreement.identical > 0 ? 1 : 0,
                    3 * agreement.identical - agreement.conflicting);
  }
};

Candidate align_chain(const StructureChain& chain, std::string_view query) {
  std::vector<bool> breaks(chain.residues.size());
  for (size_t index = 0; index < breaks.size(); ++index)
    breaks[index] = is_break_before(chain, index);
  Candidate candidate{{&chain, align_to_query(chain.sequence(), breaks, query)}};
  candidate.agreement = agreement_of(candidate.match, query);

  // Beside a gap, letters alone may fit in several ways. The numbers settle that, but only if the
  // letters then agree without exception wherever the alignment's did.
  const ChainMatch numbered = match_by_numbers(candidate.match);
  const Agreement by_numbers = agreement_of(numbered, query);
  if (by_numbers.identical >= candidate.agreement.identical && by_numbers.identity() >= 0.9 &&
      by_numbers.conflicting <= candidate.agreement.conflicting) {
    candidate = {numbered, by_numbers};
  }
  return candidate;
}

std::vector<MatchedSegment> segments_of(const ChainMatch& match) {
  std::vector<MatchedSegment> segments;
  for (int position = 0; position < std::ssize(match.residue_at); ++position) {
    const int index = match.residue_at[position];
    if (index < 0) continue;
    const Residue& residue = match.chain->residues[index];
    const bool continues = position > 0 && index > 0 && match.residue_at[position - 1] == index - 1;
    if (!continues) segments.push_back({.first = position, .first_residue = residue.label()});
    segments.back().last = position;
    segments.back().last_residue = residue.label();
  }
  return segments;
}

}  // namespace

std::span<const StructureChain> chains_named(const Structure& structure, const std::string& id,
                                             const FileObserver& observer) {
  if (id.empty()) return structure.chains;
  const auto chain = std::ranges::find(structure.chains, id, &StructureChain::id);
  if (chain != structure.chains.end()) return {chain, 1};
  std::vector<std::string> ids;
  ids.reserve(structure.chains.size());
  for (const StructureChain& other : structure.chains) ids.push_back(excerpt(other.id));
  observer.fail(
      fmt::format("there is no protein chain {}, only {}", excerpt(id), fmt::join(ids, ", ")));
}

ChainMatch match_chains(std::span<const StructureChain> chains, std::string_view query,
                        const FileObserver& observer) {
  if (std::ssize(query) > max_length) observer.fail(too_long(std::ssize(query)));
  constexpr size_t longest_chain = 40'000;
  Candidate best;
  for (const StructureChain& chain : chains) {
    if (chain.residues.size() > longest_chain) observer.fail(too_long(std::ssize(chain.residues)));
    Candidate candidate = align_chain(chain, query);
    if (candidate.merit() > best.merit()) best = std::move(candidate);
  }
  if (best.merit() == 0) {
    observer.fail(fmt::format("no chain matches the query, which starts {}; chain {} starts {}",
                              excerpt(query), excerpt(chains[0].id),
                              excerpt(chains[0].sequence())));
  }
  if (best.agreement.identity() < 0.9) {
    observer.warn(
        fmt::format("chain {} is only {:.0f}% identical to the query, so its contacts are "
                    "those of a relative",
                    excerpt(best.match.chain->id), 100 * best.agreement.identity()));
  }
  return best.match;
}

std::string own_sequence(const StructureChain& chain) {
  if (chain.full_sequence.size() >= chain.residues.size()) return chain.full_sequence;
  constexpr int64_t longest_gap = 200;
  std::string sequence;
  for (size_t index = 0; index < chain.residues.size(); ++index) {
    if (is_break_before(chain, index)) {
      const int64_t missing =
          int64_t{chain.residues[index].number} - chain.residues[index - 1].number - 1;
      if (missing > 0 && missing <= longest_gap) sequence.append(missing, 'X');
    }
    sequence += chain.residues[index].letter;
  }
  return sequence;
}

NativeContacts native_of(const ChainMatch& match, std::string_view query) {
  const int64_t length = std::ssize(match.residue_at);
  NativeContacts native{length, std::vector(length * length, PairLabel::unknown),
                        std::vector<float>(length * length, NAN)};
  for (int64_t i = 0; i < length; ++i) {
    if (match.residue_at[i] < 0) continue;
    ++native.mapping.resolved;
    for (int64_t j = i; j < length; ++j) {
      if (match.residue_at[j] < 0) continue;
      const float apart = distance(match.chain->residues[match.residue_at[i]].beta,
                                   match.chain->residues[match.residue_at[j]].beta);
      native.distances[i * length + j] = native.distances[j * length + i] = apart;
      native.labels[i * length + j] = native.labels[j * length + i] =
          apart < contact_distance ? PairLabel::contact : PairLabel::apart;
    }
  }
  native.mapping.chain = match.chain->id;
  native.mapping.identical = agreement_of(match, query).identical;
  native.mapping.segments = segments_of(match);
  return native;
}

void report_match(const ChainMatch& match, const ChainMapping& mapping,
                  const FileObserver& observer) {
  const int64_t without_beta = std::ranges::count_if(match.residue_at, [&](int index) {
    return index >= 0 && match.chain->residues[index].beta_missing;
  });
  if (10 * without_beta > mapping.resolved) {
    observer.warn(fmt::format("{} residues have no C-beta atom; C-alpha stands in", without_beta));
  }
  if (2 * mapping.resolved < std::ssize(match.residue_at)) {
    observer.warn(fmt::format("chain {} covers only {} of the query's {} residues",
                              excerpt(mapping.chain), mapping.resolved, match.residue_at.size()));
  }
}

}  // namespace contactnet
