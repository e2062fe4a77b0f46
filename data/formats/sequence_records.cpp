#include <contactnet/data/formats/sequence_records.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <unordered_map>

#include <contactnet/data/alignment.hpp>

namespace contactnet {
namespace {

constexpr int longest_title = 20;

constexpr bool is_sequence_sign(char c) {
  return is_letter(c) | (c == '-') | (c == '.');
}

bool is_plain_sequence(std::string_view text) {
  // Without an early exit, the compiler vectorises this.
  uint8_t others = 0;
  for (const char c : text) others |= static_cast<uint8_t>(!is_sequence_sign(c));
  return others == 0;
}

void append_letters(std::string_view piece, int64_t line, const Text& text, std::string& letters) {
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
      text.fail(line, fmt::format("{} cannot be part of a protein alignment, in {}",
                                  excerpt({&c, 1}), excerpt(piece)));
    }
  }
}

SequenceRecord& add_row(SequenceRecords& records, std::string_view header, int64_t line,
                        const Text& text) {
  if (std::ssize(records.rows) == max_depth) {
    text.fail(line, fmt::format("more rows than the limit of {}; thin the alignment first, as with "
                                "hhfilter",
                                max_depth));
  }
  return records.rows.emplace_back(header, line);
}

bool is_comment(const Line& line) {
  return line.text.starts_with('#') || line.text.starts_with(';');
}

/// Words, unlike a sequence, have both spaces and lower case.
bool is_title(const Line& line) {
  return first_word(line.text) != line.text && std::ranges::any_of(line.text, is_lower);
}

bool is_clustal_banner(std::string_view line) {
  return line.starts_with("CLUSTAL") || contains(lower_case(line), "multiple sequence alignment");
}

void read_psicov(Text& text, SequenceRecords& records, const FileObserver& observer) {
  while (const auto line = text.next()) {
    if (is_comment(*line)) continue;
    if (records.rows.empty() && is_title(*line)) {
      observer.warn(fmt::format("line {} is taken for a title and skipped", line->number));
      continue;
    }
    append_letters(line->text, line->number, text,
                   add_row(records, {}, line->number, text).letters);
  }
}

/// The lengths in ColabFold's "#len1,len2<TAB>copies1,copies2"; none for any other comment.
std::vector<int> colabfold_lengths(std::string_view comment) {
  comment.remove_prefix(1);
  const std::string_view first = first_word(comment);
  const auto is_list = [](std::string_view word) {
    return !word.empty() && word.find_first_not_of("0123456789,") == std::string_view::npos;
  };
  if (!comment.starts_with(first) || !is_list(first) ||
      !is_list(trimmed(comment.substr(first.size())))) {
    return {};
  }
  std::vector<int> lengths;
  for (const std::string& cell : split_cells(first, ',')) {
    lengths.push_back(parse_integer(cell).value_or(0));
  }
  return lengths;
}

/// HH-suite's rows of secondary structure, accessibility and consensus. `body` starts at the row's
/// letters, whose variety tells a protein that only happens to be named ss_... or sa_...
bool is_annotation(std::string_view name, std::string_view body) {
  if (name.starts_with("aa_") || name.ends_with("_consensus")) return true;
  if (!name.starts_with("ss_") && !name.starts_with("sa_")) return false;
  std::bitset<26> letters;
  for (const char c : body.substr(0, body.find('>'))) {
    if (is_letter(c)) letters.set(to_upper(c) - 'A');
  }
  constexpr size_t most_annotation_states = 10;
  return letters.count() <= most_annotation_states;
}

void read_fasta(Text& text, SequenceRecords& records, const FileObserver& observer) {
  if (const Line first = *text.peek(); !is_comment(first) && !first.text.starts_with('>')) {
    observer.warn("the lines before the first > are taken for a title and skipped");
  }
  SequenceRecord* row = nullptr;
  while (const auto line = text.next()) {
    if (line->text.starts_with('>')) {
      const std::string_view header = trimmed(line->text.substr(1));
      const std::string_view name = first_word(header);
      row = is_annotation(name, text.rest()) ? nullptr
                                             : &add_row(records, header, line->number, text);
      if (row == nullptr) observer.note(fmt::format("skipped the annotation {}", excerpt(name)));
    } else if (row != nullptr && !is_comment(*line)) {
      append_letters(line->text, line->number, text, row->letters);
    }
  }
}

/// Gathers the "name letters" lines of an interleaved file into rows.
class Blocks {
 public:
  Blocks(const Text& text, SequenceRecords& records) : text_(text), records_(records) {}

  void add(const Line& line, std::string_view piece) {
    const std::string_view name = first_word(line.text);
    if (piece.empty()) text_.fail(line.number, "expected a name and then a sequence");
    const auto [entry, is_new] = rows_.try_emplace(name, records_.rows.size());
    if (is_new) add_row(records_, name, line.number, text_);
    append_letters(piece, line.number, text_, records_.rows[entry->second].letters);
  }

 private:
  const Text& text_;
  SequenceRecords& records_;
  std::unordered_map<std::string_view, size_t> rows_;
};

std::string_view after_name(const Line& line) {
  return trimmed(line.text.substr(first_word(line.text).size()));
}

void read_stockholm(Text& text, SequenceRecords& records, const FileObserver& observer) {
  while (!contains(text.next()->text, "STOCKHOLM")) continue;
  Blocks blocks(text, records);
  while (const auto line = text.next()) {
    if (line->text == "//") {
      if (text.peek()) observer.warn("only the first of its alignments is read");
      return;
    }
    if (!line->text.starts_with('#')) blocks.add(*line, after_name(*line));
  }
  text.fail("the closing // is missing, so the file may be cut off");
}

void read_clustal(Text& text, SequenceRecords& records) {
  while (!is_clustal_banner(text.next()->text)) continue;
  Blocks blocks(text, records);
  while (const auto line = text.next()) {
    const bool marks_conservation = line->text.find_first_not_of("*:. \t") == std::string::npos;
    if (marks_conservation || is_comment(*line)) continue;
    std::string_view piece = after_name(*line);
    while (!piece.empty() && is_digit(piece.back())) piece.remove_suffix(1);
    blocks.add(*line, trimmed(piece));
  }
}

/// A colon joins the chains of a complex.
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

}  // namespace

AlignmentLayout alignment_layout(Text text) {
  bool after_banner = false;
  for (int title_lines = 0; const auto line = text.next();) {
    if (line->text.starts_with('>')) return AlignmentLayout::fasta;
    if (is_comment(*line)) {
      if (contains(line->text, "STOCKHOLM")) return AlignmentLayout::stockholm;
    } else if (after_banner) {
      return after_name(*line).empty() ? AlignmentLayout::psicov : AlignmentLayout::clustal;
    } else if (is_clustal_banner(line->text)) {
      after_banner = true;
    } else if (++title_lines > longest_title ||
               (is_plain_sequence(line->text) && std::ranges::none_of(line->text, is_lower))) {
      break;
    }
  }
  return AlignmentLayout::psicov;
}

SequenceRecords read_sequence_records(Text text, const FileObserver& observer) {
  SequenceRecords records{.layout = alignment_layout(text)};
  Text top = text;
  for (int lines = 0; lines < longest_title && records.chain_lengths.empty() && top.peek();
       ++lines) {
    const Line line = *top.next();
    if (line.text.starts_with('>')) break;
    if (is_comment(line)) records.chain_lengths = colabfold_lengths(line.text);
  }
  records.from_colabfold = !records.chain_lengths.empty();
  switch (records.layout) {
    case AlignmentLayout::psicov:
      read_psicov(text, records, observer);
      break;
    case AlignmentLayout::fasta:
      read_fasta(text, records, observer);
      break;
    case AlignmentLayout::stockholm:
      read_stockholm(text, records, observer);
      break;
    case AlignmentLayout::clustal:
      read_clustal(text, records);
      break;
  }
  if (records.rows.empty()) text.fail("this is not an alignment: it holds no sequences");
  split_at_colons(records, text);
  return records;
}

}  // namespace contactnet
