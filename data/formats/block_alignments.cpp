#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include <contactnet/data/formats/alignment_readers.hpp>

namespace contactnet {
namespace {

/// What follows a line's name, without the residue counts at its ends.
std::string_view letters_of(const Line& line) {
  std::string_view piece = trimmed(line.text.substr(first_word(line.text).size()));
  while (!piece.empty() && is_digit(piece.back())) piece.remove_suffix(1);
  if (parse_integer(first_word(piece))) piece.remove_prefix(first_word(piece).size());
  return trimmed(piece);
}

/// Words in a title are short and hold lower case.
bool is_named_row(const Line& line) {
  constexpr size_t longest_word = 15;
  const std::string_view letters = letters_of(line);
  if (letters.empty()) return false;
  if (first_word(letters) != letters) return is_in_tens(letters);
  return is_plain_sequence(letters.substr(0, letters.find_first_of("~*?:"))) &&
         (letters.size() > longest_word ||
          2 * std::ranges::count_if(letters, is_lower) < std::ssize(letters));
}

/// Leaves the text after the first of its opening lines that passes the test.
template <typename Test>
bool skip_past(Text& text, Test test) {
  for (int lines = 0; lines <= longest_title; ++lines) {
    const auto line = text.next();
    if (!line || line->text.starts_with('>')) break;
    if (test(*line)) return true;
  }
  return false;
}

bool is_stockholm_banner(const Line& line) {
  return is_comment(line) && contains(line.text, "STOCKHOLM");
}

bool is_clustal_banner(const Line& line) {
  const std::string words = lower_case(line.text.substr(0, 200));
  return !is_comment(line) &&
         (contains(words, "clustal") || contains(words, "multiple sequence alignment"));
}

/// Gathers the lines of an interleaved file into rows. Within a block, a repeated name is a new
/// row.
class Blocks {
 public:
  explicit Blocks(const Text& text) : text_(text) {}

  /// To be called for every line, so that a blank one between them shows.
  void pass(const Line& line) {
    if (line.number > last_line_ + 1) ++block_;
    last_line_ = line.number;
  }

  void end_block() { ++block_; }

  void add(const Line& line) {
    const std::string_view name = first_word(line.text);
    if (letters_of(line).empty()) text_.fail(line.number, "expected a name and then a sequence");
    // Without blank lines, the return of the first name opens a block.
    if (!records.rows.empty() && name == records.rows[0].header && name != last_name_) ++block_;
    last_name_ = name;
    Namesakes& namesakes = by_name_[name];
    if (namesakes.block != block_) namesakes = {std::move(namesakes.rows), block_, 0};
    if (namesakes.seen == namesakes.rows.size()) {
      namesakes.rows.push_back(records.rows.size());
      records.add_row(name, line.number, text_);
    }
    records.rows[namesakes.rows[namesakes.seen++]].append(letters_of(line), line.number, text_);
  }

  SequenceRecords records{.has_insertions = false};

 private:
  struct Namesakes {
    std::vector<size_t> rows;
    int64_t block = -1;
    /// In that block.
    size_t seen = 0;
  };

  const Text& text_;
  std::unordered_map<std::string_view, Namesakes> by_name_;
  std::string_view last_name_;
  int64_t last_line_ = 0;
  int64_t block_ = 0;
};

/// To the end of the text, without its marks of conservation and its rulers.
SequenceRecords read_blocks(Text text) {
  Blocks blocks(text);
  while (const auto line = text.next()) {
    blocks.pass(*line);
    if (line->text.find_first_not_of("*:./ \t0123456789") == std::string::npos) {
      blocks.end_block();
    } else if (!is_comment(*line)) {
      blocks.add(*line);
    }
  }
  return std::move(blocks.records);
}

/// Leaves the text before the first line that is a named row, as is the next if there is one.
bool find_named_rows(Text& text) {
  const auto is_row = [](const Line& line) { return is_named_row(line) && !is_in_tens(line.text); };
  for (int lines = 0; const auto line = text.peek(); text.next()) {
    if (is_comment(*line)) continue;
    if (is_plain_sequence(line->text) && std::ranges::none_of(line->text, is_lower)) break;
    if (++lines > longest_title) break;
    Text ahead = text;
    ahead.next();
    const auto following = ahead.next();
    const bool is_last = !following || is_comment(*following);
    if (is_named_row(*line) &&
        (is_last ? is_row(*line)
                 : is_named_row(*following) && (is_row(*line) || is_row(*following))))
      return true;
  }
  return false;
}

struct PhylipSize {
  size_t rows = 0;
  size_t columns = 0;
};

/// Leaves the text after the line of two numbers that opens a PHYLIP file.
std::optional<PhylipSize> read_phylip_size(Text& text) {
  Fields fields;
  const auto starts_with_number = [](const Line& line) { return is_digit(line.text[0]); };
  for (Text ahead = text; !text.peek() || !starts_with_number(*text.peek()); text = ahead) {
    const auto title = ahead.next();
    if (!title || title->number > 4 || title->text.starts_with('>')) return std::nullopt;
  }
  split_fields(text.next()->text, fields);
  const bool has_flag = fields.size() == 3 && (fields[2] == "I" || fields[2] == "S");
  if ((fields.size() != 2 && !has_flag) || !text.peek()) return std::nullopt;
  const int rows = parse_integer(fields[0]).value_or(0);
  const int columns = parse_integer(fields[1]).value_or(0);
  const auto is_sign = [](char c) { return is_letter(c) || c == '-'; };
  const Line first = *text.peek();
  if (rows < 1 || columns < 1 || is_comment(first) ||
      std::ranges::count_if(first.text, is_sign) < std::min(columns, 4) ||
      first.text.starts_with("END")) {
    return std::nullopt;
  }
  return PhylipSize{static_cast<size_t>(rows), static_cast<size_t>(columns)};
}

/// A name ends at a space, or in strict files after ten signs. Nothing unless the size comes out.
std::optional<SequenceRecords> read_phylip_as(Text text, PhylipSize size, bool interleaved,
                                              bool strict) {
  constexpr size_t strict_name = 10;
  SequenceRecords records{.has_insertions = false};
  std::vector<SequenceRecord>& rows = records.rows;
  for (size_t lines = 0; const auto line = text.next(); ++lines) {
    std::string_view piece = line->text;
    if (interleaved ? lines < size.rows
                    : rows.empty() || rows.back().letters.size() >= size.columns) {
      const std::string_view name = strict ? piece.substr(0, strict_name) : first_word(piece);
      piece.remove_prefix(name.size());
      records.add_row(trimmed(name), line->number, text);
    }
    const auto is_foreign = [](char c) { return is_digit(c) || c == '_' || c == '|' || c == '/'; };
    if (std::ranges::any_of(piece, is_foreign)) return std::nullopt;
    (interleaved ? rows[lines % size.rows] : rows.back()).append(piece, line->number, text);
  }
  const auto is_whole = [&](const SequenceRecord& row) {
    return row.letters.size() == size.columns;
  };
  if (rows.size() != size.rows || !std::ranges::all_of(rows, is_whole)) return std::nullopt;
  return records;
}

}  // namespace

bool is_stockholm(Text text) {
  return skip_past(text, is_stockholm_banner);
}

bool is_clustal(Text text) {
  return skip_past(text, is_clustal_banner) && text.peek() && is_named_row(*text.peek()) &&
         !text.peek()->text.starts_with("PFRMAT");
}

bool is_msf(Text text) {
  return skip_past(text, [](const Line& line) {
    return contains(line.text, "MSF:") && line.text.ends_with("..");
  });
}

bool is_phylip(Text text) {
  return read_phylip_size(text).has_value();
}

bool is_named_rows(Text text) {
  return find_named_rows(text);
}

SequenceRecords read_stockholm(Text text, const AlignmentOptions&, const FileObserver& observer) {
  skip_past(text, is_stockholm_banner);
  Blocks blocks(text);
  while (const auto line = text.next()) {
    blocks.pass(*line);
    if (line->text == "//") {
      if (text.peek()) observer.warn("only the first of its alignments is read");
      return std::move(blocks.records);
    }
    if (!line->text.starts_with('#')) blocks.add(*line);
  }
  text.fail("the closing // is missing, so the file may be cut off");
}

SequenceRecords read_clustal(Text text, const AlignmentOptions&, const FileObserver&) {
  skip_past(text, is_clustal_banner);
  return read_blocks(text);
}

SequenceRecords read_msf(Text text, const AlignmentOptions&, const FileObserver&) {
  while (const auto line = text.next()) {
    if (line->text == "//") break;
  }
  return read_blocks(text);
}

SequenceRecords read_phylip(Text text, const AlignmentOptions&, const FileObserver&) {
  const PhylipSize size = read_phylip_size(text).value();
  for (const bool strict : {false, true}) {
    for (const bool interleaved : {true, false}) {
      if (auto records = read_phylip_as(text, size, interleaved, strict))
        return std::move(*records);
    }
  }
  text.fail(
      fmt::format("this PHYLIP file does not hold the {} rows of {} columns that its first "
                  "line says; is it whole?",
                  size.rows, size.columns));
}

SequenceRecords read_named_rows(Text text, const AlignmentOptions&, const FileObserver&) {
  find_named_rows(text);
  return read_blocks(text);
}

}  // namespace contactnet
