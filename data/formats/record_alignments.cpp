#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <contactnet/data/formats/alignment_readers.hpp>

namespace contactnet {
namespace {

bool is_header(const Line& line) {
  return line.text.starts_with('>');
}

/// Leaves the text before its first header, if that comes before any bare sequence.
bool find_header(Text& text) {
  for (int title_lines = 0; const auto line = text.peek(); text.next()) {
    if (is_header(*line)) return true;
    if (is_comment(*line)) continue;
    const bool is_row = is_plain_sequence(line->text) && std::ranges::none_of(line->text, is_lower);
    if (is_row || ++title_lines > longest_title) break;
  }
  return false;
}

/// HH-suite's rows of secondary structure, accessibility and consensus. Users give such names to
/// proteins too, so the content has its say. `body` starts at the row's letters.
bool is_annotation(std::string_view name, Text body, bool before_query) {
  constexpr std::array reserved = {"ss_pred", "ss_conf", "ss_dssp",
                                   "sa_dssp", "aa_pred", "aa_dssp"};
  constexpr std::string_view ending = "_consensus";
  const bool of_states = name.starts_with("ss_") || name.starts_with("sa_");
  const bool of_consensus = before_query && name.ends_with(ending);
  if (!of_states && !of_consensus && !name.starts_with("aa_")) return false;
  if (std::ranges::count(reserved, name) > 0) return true;
  std::string letters;
  std::optional<Line> line;
  while ((line = body.next()) && !is_header(*line)) letters += line->text;
  if (of_states) return letters.find_first_not_of("HECGIBTSADF0123456789-~. ") == std::string::npos;
  return of_consensus && line &&
         (contains(letters, "x") ||
          first_word(line->text.substr(1)) == name.substr(0, name.size() - ending.size()));
}

/// MMseqs2 ends each query's alignment with a NUL. `starts` are the rows that follow one.
void keep_one_alignment(std::vector<SequenceRecord>& rows, const std::vector<size_t>& starts,
                        const std::string& query_name, const FileObserver& observer) {
  // ColabFold's numbered queries are the chains of a complex, and are told apart later.
  if (starts.empty() || first_word(rows[0].header) == "101") return;
  std::vector<size_t> query_of(rows.size());
  size_t chosen = 0;
  for (size_t row = 1; row < rows.size(); ++row) {
    const bool is_query =
        std::ranges::binary_search(starts, row) && std::ranges::all_of(rows[row].letters, is_upper);
    query_of[row] = is_query ? row : query_of[row - 1];
    if (is_query && chosen == 0 && first_word(rows[row].header) == query_name) chosen = row;
  }
  std::vector<SequenceRecord> kept;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows[query_of[row]].letters == rows[chosen].letters) kept.push_back(rows[row]);
  }
  if (kept.size() < rows.size() && query_name.empty()) {
    observer.warn(
        fmt::format("it holds the alignments of several queries; only that of {} is read "
                    "(--query NAME takes another)",
                    excerpt(first_word(rows[0].header))));
  }
  rows = std::move(kept);
}

/// Each PIR record's second line describes it, but some writers leave that out.
bool is_description(const Line& line, int64_t header_line) {
  constexpr size_t longest_word = 40;
  if (line.text.ends_with('*') && !contains(line.text, ":")) return false;
  if (is_plain_sequence(line.text)) {
    return line.number == header_line + 1 && line.text.size() < longest_word;
  }
  return !is_in_tens(line.text) || first_word(line.text) == line.text;
}

}  // namespace

bool is_fasta(Text text) {
  return find_header(text);
}

bool is_pir(Text text) {
  return find_header(text) &&
         (text.peek()->text.starts_with(">P1;") || text.peek()->text.starts_with(">F1;"));
}

SequenceRecords read_psicov(Text text, const AlignmentOptions&, const FileObserver& observer) {
  SequenceRecords records;
  int64_t titles = 0;
  while (const auto line = text.next()) {
    if (is_comment(*line)) continue;
    if (records.rows.empty() && first_word(line->text) != line->text && !is_in_tens(line->text)) {
      ++titles;
    } else {
      records.add_row({}, line->number, text).append(line->text, line->number, text);
    }
  }
  if (titles > 0 && !records.rows.empty()) {
    observer.warn(fmt::format("what stands before line {} is taken for a title and skipped",
                              records.rows[0].line));
  }
  return records;
}

SequenceRecords read_fasta(Text text, const AlignmentOptions& options,
                           const FileObserver& observer) {
  if (const Line first = *text.peek(); !is_comment(first) && !is_header(first)) {
    observer.warn("the lines before the first > are taken for a title and skipped");
  }
  SequenceRecords records;
  SequenceRecord* row = nullptr;
  std::vector<size_t> after_nul;
  auto last_end = text.rest().begin();
  while (const auto line = text.next()) {
    if (is_header(*line)) {
      const std::string_view header = trimmed(line->text.substr(1));
      const std::string_view name = first_word(header);
      if (std::find(last_end, line->text.begin(), '\0') != line->text.begin()) {
        after_nul.push_back(records.rows.size());
      }
      const bool skip =
          name != options.query_name && is_annotation(name, text, records.rows.empty());
      row = skip ? nullptr : &records.add_row(header, line->number, text);
      if (skip && records.rows.empty()) observer.note("skipped the annotation " + excerpt(name));
    } else if (row != nullptr && !is_comment(*line)) {
      row->append(line->text, line->number, text);
    }
    last_end = line->text.end();
  }
  if (!records.rows.empty())
    keep_one_alignment(records.rows, after_nul, options.query_name, observer);
  return records;
}

SequenceRecords read_pir(Text text, const AlignmentOptions&, const FileObserver&) {
  find_header(text);
  SequenceRecords records{.has_insertions = false};
  bool is_second_line = false;
  while (const auto line = text.next()) {
    if (is_header(*line)) {
      records.add_row(line->text.substr(line->text.find(';') + 1), line->number, text);
    } else if (!is_comment(*line) && !line->text.starts_with("C;") &&
               !line->text.starts_with("R;") &&
               !(is_second_line && is_description(*line, records.rows.back().line))) {
      // MODELLER parts chains with a slash.
      std::string piece(line->text);
      std::ranges::replace(piece, '/', ':');
      records.rows.back().append(piece, line->number, text);
    }
    is_second_line = is_header(*line);
  }
  return records;
}

}  // namespace contactnet
