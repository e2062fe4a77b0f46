#pragma once

#include <contactnet/data/formats/sequence_records.hpp>

namespace contactnet {

// For each format of alignments, a test of its text and a reader, which throws InputError.

// record_alignments.cpp: each row whole, one after the other.
bool is_fasta(Text text);
bool is_pir(Text text);
SequenceRecords read_psicov(Text text, const AlignmentOptions& options,
                            const FileObserver& observer);
SequenceRecords read_fasta(Text text, const AlignmentOptions& options,
                           const FileObserver& observer);
SequenceRecords read_pir(Text text, const AlignmentOptions& options, const FileObserver& observer);

// block_alignments.cpp: lines of a name and letters, in one block or several.
bool is_stockholm(Text text);
bool is_clustal(Text text);
bool is_msf(Text text);
bool is_phylip(Text text);
bool is_named_rows(Text text);
SequenceRecords read_stockholm(Text text, const AlignmentOptions& options,
                               const FileObserver& observer);
SequenceRecords read_clustal(Text text, const AlignmentOptions& options,
                             const FileObserver& observer);
SequenceRecords read_msf(Text text, const AlignmentOptions& options, const FileObserver& observer);
SequenceRecords read_phylip(Text text, const AlignmentOptions& options,
                            const FileObserver& observer);
SequenceRecords read_named_rows(Text text, const AlignmentOptions& options,
                                const FileObserver& observer);

// embedded_alignments.cpp: Boltz's tables and AlphaFold 3's input files.
bool is_sequence_table(Text text);
bool is_alphafold_input(Text text);
SequenceRecords read_sequence_table(Text text, const AlignmentOptions& options,
                                    const FileObserver& observer);
SequenceRecords read_alphafold_input(Text text, const AlignmentOptions& options,
                                     const FileObserver& observer);

}  // namespace contactnet
