#include <contactnet/data/formats/chain_matching.hpp>

#include <algorithm>

#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/sequence_alignment.hpp>

namespace contactnet {
namespace {

bool is_break_before(const StructureChain& chain, size_t index) {
  return index > 0 &&
         distance(chain.residues[index - 1].alpha, chain.residues[index].alpha) > longest_bond;
}

ChainMatch counted(ChainMatch match, std::string_view query) {
  for (size_t position = 0; position < query.size(); ++position) {
    if (match.residue_at[position] < 0) continue;
    const char letter = match.chain->residues[match.residue_at[position]].letter;
    match.identical += letter == query[position] && is_amino_acid(letter);
    match.conflicting += conflict(letter, query[position]);
  }
  return match;
}

bool numbers_rise(const StructureChain& chain) {
  return std::ranges::adjacent_find(chain.residues, std::greater_equal(), &Residue::number) ==
         chain.residues.end();
}

/// The number of the first position by most of the aligned residues, of which there is one.
int64_t usual_first_number(const ChainMatch& aligned) {
  std::vector<int64_t> offsets;
  for (int64_t position = 0; position < std::ssize(aligned.residue_at); ++position) {
    const int index = aligned.residue_at[position];
    if (index >= 0) offsets.push_back(aligned.chain->residues[index].number - position);
  }
  const auto median = offsets.begin() + std::ssize(offsets) / 2;
  std::ranges::nth_element(offsets, median);
  return *median;
}

}  // namespace

double ChainMatch::identity() const {
  return identical / std::max(1.0, 0.0 + identical + conflicting);
}

int ChainMatch::merit() const {
  return std::max(identical > 0 ? 1 : 0, 3 * identical - conflicting);
}

ChainMatch match_by_numbers(const StructureChain& chain, std::string_view query,
                            int64_t first_number) {
  ChainMatch match{&chain, std::vector<int>(query.size(), -1)};
  for (int index = static_cast<int>(chain.residues.size()) - 1; index >= 0; --index) {
    const int64_t position = chain.residues[index].number - first_number;
    if (position >= 0 && position < std::ssize(query)) match.residue_at[position] = index;
  }
  return counted(std::move(match), query);
}

ChainMatch align_chain(const StructureChain& chain, std::string_view query) {
  // Most models are numbered along the query, and no alignment can do better than every residue.
  constexpr int fewest_to_tell = 5;
  ChainMatch plain = match_by_numbers(chain, query, 1);
  if (plain.identical == std::ssize(chain.residues) && plain.identical >= fewest_to_tell) {
    return plain;
  }
  std::vector<bool> breaks(chain.residues.size());
  for (size_t index = 0; index < breaks.size(); ++index)
    breaks[index] = is_break_before(chain, index);
  ChainMatch aligned = counted({&chain, align_to_query(chain.sequence(), breaks, query)}, query);
  if (aligned.identical == 0 || !numbers_rise(chain)) return aligned;

  // Beside a gap, letters alone may fit in several ways. The numbers settle that, but only if the
  // letters then agree without exception wherever the alignment's did.
  ChainMatch numbered = match_by_numbers(chain, query, usual_first_number(aligned));
  const bool agrees = numbered.identical >= aligned.identical && numbered.identity() >= 0.9 &&
                      numbered.conflicting <= aligned.conflicting;
  return agrees ? std::move(numbered) : std::move(aligned);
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

}  // namespace contactnet
