#pragma once

#include <optional>
#include <string_view>

#include <contactnet/data/formats/text.hpp>

namespace contactnet {

// The marks by which formats are told apart, shared by their readers and by kind_of.

inline constexpr std::string_view zip_signature = "PK\x03\x04";

bool is_json(const Text& text);
bool is_mmcif(Text text);
bool is_atom_record(std::string_view line);
bool is_structure(Text text);

/// A residue's number, with the chain letter that CASP may put before it.
struct ResidueNumber {
  int number = 0;
  char chain = 0;
};
std::optional<ResidueNumber> parse_residue_number(std::string_view field);

/// One letter, or - for none.
bool is_residue_letter(std::string_view field);
/// Starts "i j" or "i letter j letter".
bool is_pair_row(const Fields& fields);
/// Starts "index letter", and is no pair.
bool is_profile_row(const Fields& fields);
/// Two numbers or more, and nothing else.
bool is_numeric_row(const Fields& fields);

/// The letters of a SCRATCH file: one FASTA record of e and -, or of H, E and C.
std::optional<std::string> scratch_states(Text text);

}  // namespace contactnet
