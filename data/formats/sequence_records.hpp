#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/formats/text.hpp>

namespace contactnet {

/// One row of an alignment as its file has it.
struct SequenceRecord {
  /// The whole header; empty in PSICOV's format.
  std::string_view header;
  int64_t line = 0;
  /// Letters in either case, - and dots.
  std::string letters;

  /// Throws InputError for a sign that no alignment holds.
  void append(std::string_view piece, int64_t piece_line, const Text& text);
};

/// An alignment's rows, whose headers view the file's bytes.
struct SequenceRecords {
  /// Without annotation rows.
  std::vector<SequenceRecord> rows;
  /// Whether lower case may mark insertions, so that rows differ in length.
  bool has_insertions = true;
  /// In columns, from ColabFold's first line or from colons in the rows; may be empty.
  std::vector<int> chain_lengths;
  /// What the headers view where that is not the file.
  std::shared_ptr<const std::string> storage;

  /// Throws InputError beyond max_depth.
  SequenceRecord& add_row(std::string_view header, int64_t line, const Text& text);
};

/// How many lines may stand before an alignment's first.
inline constexpr int longest_title = 20;

/// Letters, - and dots alone.
bool is_plain_sequence(std::string_view text);
bool is_comment(const Line& line);

/// Whether the line's words are a sequence's blocks of ten.
bool is_in_tens(std::string_view line);

/// The lengths in ColabFold's "#len1,len2<TAB>copies1,copies2", if the text opens with it.
std::vector<int> colabfold_lengths(Text text);

/// Takes the colons that join a complex's chains out of the rows.
void split_at_colons(SequenceRecords& records, const Text& text);

}  // namespace contactnet
