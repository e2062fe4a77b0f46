#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/observer.hpp>
#include <contactnet/data/query.hpp>

namespace contactnet {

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
  /// Which chain of a ColabFold complex to take: A, B, ... or 1, 2, ...
  std::string chain;
  QueryGaps query_gaps = QueryGaps::automatic;
  Observer observer;
};

/// Reads PSICOV, aligned FASTA, A2M, A3M, Stockholm or Clustal, told apart by content, gzipped or
/// not. "-" is standard input. Throws InputError.
Alignment read_alignment(const std::filesystem::path& path, const AlignmentOptions& options = {});

/// The same from memory; `name` stands for the file in messages.
Alignment parse_alignment(std::string_view bytes, const std::string& name,
                          const AlignmentOptions& options = {});

/// Writes PSICOV (.aln) or aligned FASTA (.fasta, .fa, .fas, .a2m, .a3m) with numbered rows.
void write_alignment(const Alignment& alignment, const std::filesystem::path& path);

Query query_of(const Alignment& alignment);

}  // namespace contactnet
