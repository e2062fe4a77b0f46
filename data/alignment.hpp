#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/observer.hpp>
#include <contactnet/data/query.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A state is an index into this string. Any other letter counts as a gap.
inline constexpr std::string_view state_letters = "-ACDEFGHIKLMNPQRSTVWY";
inline constexpr int state_count = 21;
inline constexpr int64_t max_depth = 1'000'000;

/// What an alignment's file said beyond its states.
struct AlignmentSource {
  std::string format;
  std::string query_name;
  /// Before those without a query residue were dropped.
  int64_t columns = 0;
  int first_number = 1;
  std::vector<Numbering> other_numberings;
};

/// Sequences aligned to a query, one column for each of its positions.
struct Alignment {
  /// The first row's letters, in upper case, with - where it has a gap.
  std::string query;
  /// depth() x length() states, the query's first.
  std::vector<uint8_t> states;
  AlignmentSource source;
  ChainLayout chains;

  int64_t length() const { return std::ssize(query); }
  int64_t depth() const { return query.empty() ? 0 : std::ssize(states) / length(); }
  std::span<const uint8_t> row(int64_t index) const {
    return std::span(states).subspan(index * length(), length());
  }
};

/// What becomes of the columns in which the query has a gap.
enum class QueryGaps {
  /// Kept in PSICOV's format, whose first row need not be the query; dropped in the others.
  automatic,
  keep,
  drop
};

struct AlignmentOptions {
  /// The name of the query's row; the first row if empty.
  std::string query_name;
  /// The one chain of a complex to take: A, B, ... or 1, 2, ... Both of two if empty.
  std::string chain;
  QueryGaps query_gaps = QueryGaps::automatic;
  Observer observer;
};

/// Reads an alignment in any format of docs/formats.md, told apart by content, gzipped or not. "-"
/// is standard input. Throws InputError.
Alignment read_alignment(const std::filesystem::path& path, const AlignmentOptions& options = {});

/// The same from memory; `name` stands for the file in messages.
Alignment parse_alignment(std::string_view bytes, const std::string& name,
                          const AlignmentOptions& options = {});

/// A one-row alignment of a sequence: its letters, with a colon between two chains, or the name of
/// a FASTA file of it alone. Throws InputError.
Alignment read_sequence(const std::string& letters_or_file, const AlignmentOptions& options = {});

/// A one-row alignment of the sequence in a PDB or mmCIF file: a complex if it has two different
/// chains, or if `chains` names two, as in "A,B". Throws InputError, also if it has more.
Alignment read_structure_sequence(const std::filesystem::path& path, const std::string& chains = "",
                                  const Observer& observer = {});

/// The same from memory.
Alignment parse_structure_sequence(std::string_view bytes, const std::string& name,
                                   const std::string& chains = "", const Observer& observer = {});

/// A one-row alignment of the query's sequence.
Alignment alignment_of(const Query& query);

/// Writes PSICOV (.aln) or aligned FASTA (.fasta, .fa, .fas, .a2m, .a3m) with numbered rows.
void write_alignment(const Alignment& alignment, const std::filesystem::path& path);

Query query_of(const Alignment& alignment);

}  // namespace contactnet
