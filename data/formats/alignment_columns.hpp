#pragma once

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/formats/sequence_records.hpp>

namespace contactnet {

/// What tells aligned FASTA, A2M and A3M apart.
enum class Insertions { none, in_columns, dropped };

/// Rewrites the rows so that each has one sign for each column. Of A3M's insertions only the
/// query's own are kept. Throws InputError for ragged rows.
Insertions square_rows(SequenceRecords& records, const Text& text);

/// Of the chains in a ColabFold file, keeps the chosen one's records, before or after the rows are
/// squared as the kind of file requires. Two joined chains need no choice. Throws InputError.
void choose_concatenated_chain(SequenceRecords& records, const std::string& chain,
                               const Text& text);
void choose_joined_chain(SequenceRecords& records, const std::string& chain, const Text& text);

}  // namespace contactnet
