#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <contactnet/data/formats/text.hpp>

namespace contactnet {

// The marks by which formats are told apart, shared by their readers and the table of formats.

bool is_json(Text text);
bool is_hhm(Text text);
bool is_hmm(Text text);
bool is_training_log(Text text);
bool is_weights(Text text);
bool is_profile(Text text);
/// PSIPRED's .horiz.
bool is_horizontal_profile(Text text);
/// A table of numbers of any layout.
bool is_pair_list(Text text);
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
/// The column of the first of `wanted` that a header has, compared by plain_name; -1 for none.
int column_named(const Fields& header, std::initializer_list<std::string_view> wanted);
/// The columns of the two positions, if the fields are a list's header.
std::optional<std::pair<int, int>> pair_columns(const Fields& header);
/// Starts "i j" or "i letter j letter".
bool is_pair_row(const Fields& fields);
/// Starts "index letter", and is no pair.
bool is_profile_row(const Fields& fields);
/// Could be a row of some table of pairs: it holds two numbers or more, and no sequence.
bool is_table_row(const Fields& fields);
/// Two numbers or more, and nothing else.
bool is_numeric_row(const Fields& fields);

/// The letters of a SCRATCH file: one FASTA record of e and -, or of H, E and C.
std::optional<std::string> scratch_states(Text text);

}  // namespace contactnet
