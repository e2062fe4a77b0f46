#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <contactnet/data/query.hpp>

namespace contactnet {

/// The amino acids in the order that PSI-BLAST, CCMpred and BLOSUM tables use.
inline constexpr std::string_view blast_letters = "ARNDCQEGHILKMFPSTWYV";

/// Whether the letter is one of the twenty amino acids, in upper case.
bool is_amino_acid(char letter);

/// Two letters conflict only if both name an amino acid.
inline bool conflict(char a, char b) {
  return a != b && is_amino_acid(a) && is_amino_acid(b);
}

/// The sequence as formats without gaps write it, with X for each.
std::string without_gap_signs(std::string sequence);

/// Whether the query's letters are those of a relative: a first row with gaps is not the query.
bool is_stand_in(const Query& query);

/// In words, the first way in which a chain differs from the query. `sequence` may be empty.
std::optional<std::string> first_difference(std::string_view sequence, int64_t length,
                                            const Query& query);

/// Why a chain of this length is refused.
std::string too_long(int64_t length);

}  // namespace contactnet
