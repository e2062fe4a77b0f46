#include <contactnet/data/formats/sequence_records.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace contactnet {
namespace {

constexpr bool is_sequence_sign(char c) {
  return is_letter(c) | (c == '-') | (c == '.');
}

}  // namespace

bool is_plain_sequence(std::string_view text) {
  // Without an early exit, the compiler vectorises this.
  uint8_t others = 0;
  for (const char c : text) others |= static_cast<uint8_t>(!is_sequence_sign(c));
  return others == 0;
}

bool is_comment(const Line& line) {
  return line.text.starts_with('#') || line.text.starts_with(';');
}

bool is_in_tens(std::string_view line) {
  constexpr size_t block = 10;
  while (line.size() > block) {
    if (first_word(line).size() != block || !is_plain_sequence(first_word(line))) return false;
    line = trimmed(line.substr(block));
  }
  return first_word(line) == line;
}

void SequenceRecord::append(std::string_view piece, int64_t piece_line, const Text& text) {
  if (piece.ends_with('*')) piece.remove_suffix(1);
  if (is_plain_sequence(piece)) {
    letters += piece;
    return;
  }
  for (const char c : piece) {
    if (is_sequence_sign(c) || c == ':') {
      letters += c;
    } else if (c == '~' || c == '*' || c == '?') {
      letters += c == '~' ? '-' : 'X';
    } else if (!is_blank(c)) {
      text.fail(piece_line, fmt::format("{} cannot be part of a protein alignment, in {}",
                                        excerpt({&c, 1}), excerpt(piece)));
    }
  }
}

SequenceRecord& SequenceRecords::add_row(std::string_view header, int64_t line, const Text& text) {
  if (std::ssize(rows) == max_depth) {
    text.fail(line, fmt::format("more rows than the limit of {}; thin the alignment first, as with "
                                "hhfilter",
                                max_depth));
  }
  return rows.emplace_back(SequenceRecord{header, line});
}

std::vector<int> colabfold_lengths(Text text) {
  const auto is_list = [](std::string_view word) {
    return !word.empty() && word.find_first_not_of("0123456789,") == std::string_view::npos;
  };
  for (int lines = 0; lines < longest_title; ++lines) {
    const auto line = text.next();
    if (!line || line->text.starts_with('>')) break;
    const std::string_view comment = line->text.substr(1);
    const std::string_view first = first_word(comment);
    if (!line->text.starts_with('#') || !comment.starts_with(first) || !is_list(first) ||
        !is_list(trimmed(comment.substr(first.size())))) {
      continue;
    }
    std::vector<int> lengths;
    for (const std::string& cell : split_cells(first, ',')) {
      lengths.push_back(parse_integer(cell).value_or(0));
    }
    return lengths;
  }
  return {};
}

void split_at_colons(SequenceRecords& records, const Text& text) {
  const bool is_complex = contains(records.rows.front().letters, ":");
  if (is_complex) {
    records.chain_lengths.clear();
    for (const std::string& chain : split_cells(records.rows.front().letters, ':')) {
      records.chain_lengths.push_back(static_cast<int>(chain.size()));
    }
  }
  for (SequenceRecord& row : records.rows) {
    if (!contains(row.letters, ":")) continue;
    if (!is_complex) text.fail(row.line, "':' joins two chains in this row, but not in the first");
    std::erase(row.letters, ':');
  }
}

}  // namespace contactnet
