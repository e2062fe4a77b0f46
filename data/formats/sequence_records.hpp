#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/formats/text.hpp>

namespace contactnet {

/// One row of an alignment as its file has it.
struct SequenceRecord {
  /// The whole header; empty in PSICOV's format.
  std::string_view header;
  int64_t line = 0;
  /// Letters in either case, - and dots.
  std::string letters;
};

enum class AlignmentLayout { psicov, fasta, stockholm, clustal };

struct SequenceRecords {
  AlignmentLayout layout = AlignmentLayout::psicov;
  /// At least one, and no annotation rows.
  std::vector<SequenceRecord> rows;
  /// In columns, from ColabFold's first line or from colons in the rows; may be empty.
  std::vector<int> chain_lengths;
  bool from_colabfold = false;
};

/// Anything that shows no other layout is taken for PSICOV's.
AlignmentLayout alignment_layout(Text text);

/// The records view the text's bytes.
SequenceRecords read_sequence_records(Text text, const FileObserver& observer);

}  // namespace contactnet
