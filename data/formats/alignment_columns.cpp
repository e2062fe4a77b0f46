#include <contactnet/data/formats/alignment_columns.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include <contactnet/data/formats/residues.hpp>

namespace contactnet {
namespace {

using Rows = std::vector<SequenceRecord>;

constexpr bool is_insertion(char sign) {
  return is_lower(sign) | (sign == '.');
}

int64_t full_width(const SequenceRecord& row) {
  return std::ssize(row.letters);
}

int64_t match_width(const SequenceRecord& row) {
  return full_width(row) - std::ranges::count_if(row.letters, is_insertion);
}

template <typename Width>
Rows::const_iterator first_ragged(const Rows& rows, Width width) {
  const int64_t expected = width(rows.front());
  return std::ranges::find_if(rows, [&](const auto& row) { return width(row) != expected; });
}

bool insertions_line_up(const Rows& rows) {
  return std::ranges::all_of(rows, [&](const SequenceRecord& row) {
    return std::ranges::equal(row.letters, rows.front().letters, {}, is_insertion, is_insertion);
  });
}

[[noreturn]] void refuse_ragged(const Rows& rows, const Text& text) {
  // The reading that holds for longer is the one that the file meant.
  const auto by_matches = first_ragged(rows, match_width);
  const auto by_signs = first_ragged(rows, full_width);
  const bool is_a3m = by_matches >= by_signs && by_matches != rows.end();
  const SequenceRecord& row = is_a3m ? *by_matches : *by_signs;
  const auto width = is_a3m ? match_width : full_width;
  text.fail(row.line,
            fmt::format("ragged rows: {} has {} columns and the query has {}; are the sequences "
                        "aligned, and is the file whole?",
                        row.header.empty() ? "this row" : excerpt(first_word(row.header)),
                        width(row), width(rows.front())));
}

void drop_insertions(Rows& rows, const Text& text) {
  std::erase(rows.front().letters, '.');
  const std::string query = rows.front().letters;
  const bool query_has_insertions = std::ranges::any_of(query, is_lower);
  if (query_has_insertions && std::ssize(query) > max_length) text.fail(too_long(query.size()));
  for (SequenceRecord& row : std::span(rows).subspan(1)) {
    std::erase_if(row.letters, is_insertion);
    if (!query_has_insertions) continue;
    // The query's lower case residues keep their positions, and no row is aligned to them.
    std::string padded(query.size(), '-');
    for (size_t column = 0, next = 0; column < query.size(); ++column) {
      if (!is_lower(query[column])) padded[column] = row.letters[next++];
    }
    row.letters = std::move(padded);
  }
}

size_t chosen_chain(const std::vector<int>& lengths, const std::string& chain, const Text& text) {
  const std::string choices = fmt::format(
      "{} chains, of {} residues; choose one with --msa-chain "
      "(A, B, ... or 1, 2, ...)",
      lengths.size(), fmt::join(lengths, ", "));
  if (chain.empty()) {
    text.fail(fmt::format("{}; this is a complex of {}",
                          std::ssize(lengths) > max_chains
                              ? "no more than two chains can be taken together"
                              : "without ColabFold's first line its rows cannot be joined",
                          choices));
  }
  const bool lettered = chain.size() == 1 && is_letter(chain[0]);
  const int index = lettered ? to_upper(chain[0]) - 'A' : parse_integer(chain).value_or(0) - 1;
  if (index < 0 || index >= std::ssize(lengths)) {
    text.fail(fmt::format("there is no chain {} among its {}", excerpt(chain), choices));
  }
  return index;
}

/// ColabFold and its server name their queries 101, 102, ...
constexpr int first_query_name = 101;

}  // namespace

Insertions square_rows(SequenceRecords& records, const Text& text) {
  Rows& rows = records.rows;
  const bool same_width = first_ragged(rows, full_width) == rows.end();
  if (!records.has_insertions) {
    if (!same_width) refuse_ragged(rows, text);
    return Insertions::none;
  }
  const bool same_matches = std::ranges::any_of(rows.front().letters, is_upper) &&
                            first_ragged(rows, match_width) == rows.end();
  const bool has_insertions = match_width(rows.front()) != full_width(rows.front());
  if (same_width && (!same_matches || !has_insertions)) return Insertions::none;
  if (same_width && insertions_line_up(rows)) return Insertions::in_columns;
  if (!same_matches) refuse_ragged(rows, text);
  drop_insertions(rows, text);
  return Insertions::dropped;
}

void choose_concatenated_chain(SequenceRecords& records, const std::string& chain,
                               const Text& text) {
  Rows& rows = records.rows;
  if (!records.chain_lengths.empty() ||
      parse_integer(first_word(rows[0].header)) != first_query_name) {
    return;
  }
  if (first_word(rows[0].header.substr(first_word(rows[0].header).size())) == "102") {
    text.fail(rows[0].line,
              "this is a complex, but ColabFold's first line with the chains' "
              "lengths is missing; give one chain's alignment");
  }
  // The server's files hold one section or more for each chain, and each opens with its query.
  std::vector<int> lengths;
  std::vector<size_t> chain_of_row;
  for (size_t current = 0; const SequenceRecord& row : rows) {
    const int index = parse_integer(row.header).value_or(0) - first_query_name;
    const bool is_query = std::ranges::all_of(row.letters, is_upper);
    if (is_query && index == std::ssize(lengths)) lengths.push_back(full_width(row));
    if (is_query && index >= 0 && index < std::ssize(lengths)) current = index;
    chain_of_row.push_back(current);
  }
  const bool merely_numbered = std::ranges::all_of(
      rows, [](const SequenceRecord& row) { return parse_integer(row.header).has_value(); });
  if (lengths.size() < 2 || (merely_numbered && first_ragged(rows, match_width) == rows.end())) {
    return;
  }
  const size_t chosen = chosen_chain(lengths, chain, text);
  Rows kept;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (chain_of_row[i] == chosen) kept.push_back(std::move(rows[i]));
  }
  rows = std::move(kept);
}

void choose_joined_chain(SequenceRecords& records, const std::string& chain, const Text& text) {
  const std::vector<int>& lengths = records.chain_lengths;
  if (lengths.empty()) return;
  Rows& rows = records.rows;
  const int64_t total = std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
  if (total != full_width(rows.front())) {
    text.fail(rows.front().line, fmt::format("the query has {} columns, but the first line says {}",
                                             full_width(rows.front()), total));
  }
  if (lengths.size() == 1 || (chain.empty() && std::ssize(lengths) <= max_chains)) return;
  const size_t chosen = chosen_chain(lengths, chain, text);
  const int64_t start = std::accumulate(lengths.begin(), lengths.begin() + chosen, int64_t{0});
  for (SequenceRecord& row : rows) row.letters = row.letters.substr(start, lengths[chosen]);
  // The other chains' unpaired rows are all gaps here.
  std::erase_if(rows, [](const auto& row) { return std::ranges::none_of(row.letters, is_letter); });
  if (rows.empty()) text.fail("the chosen chain has no residues");
  records.chain_lengths.clear();
}

}  // namespace contactnet
