#include <contactnet/data/formats/contact_list.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/list_layout.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {
namespace {

/// Beyond the longest protein.
constexpr int highest_number = 100'000;

bool is_casp_keyword(std::string_view word) {
  constexpr std::array keywords = {"PFRMAT", "TARGET", "AUTHOR", "METHOD", "REMARK", "MODEL",
                                   "RMODE",  "PARENT", "ENDMDL", "END",    "TER"};
  return !word.empty() && is_upper(word[0]) && std::ranges::count(keywords, word) > 0;
}

/// A sequence may come in blocks of ten, but is otherwise one word, so that a title is none.
bool is_sequence_line(const Fields& words) {
  constexpr size_t block = 10;
  constexpr size_t longest_word = 20;
  if (words.size() == 1 && words[0].size() > longest_word &&
      std::ranges::all_of(words[0], is_letter))
    return true;
  for (size_t k = 0; k < words.size(); ++k) {
    if (k + 1 < words.size() && words[k].size() != block) return false;
    if (!std::ranges::all_of(words[k], [](char c) { return is_upper(c) || c == '-'; }))
      return false;
  }
  return true;
}

/// A damaged first row must not pass for a title.
bool is_mostly_numbers(const Fields& fields) {
  const auto is_word = [](std::string_view field) { return !parse_number(field); };
  return fields.size() >= 3 && std::ranges::count_if(fields, is_word) <= 1;
}

class ListReader {
 public:
  ListReader(const Text& text, const std::string& chain) : text_(text), chain_(chain) {}

  ContactList read(const FileObserver& observer) {
    const std::string_view first_line = text_.peek()->text;
    while (const auto line = text_.next()) {
      line_ = *line;
      const bool is_comment = line->text.starts_with('#') || line->text.starts_with('>');
      split_fields(line->text.substr(is_comment ? 1 : 0), fields_);
      if (fields_.empty()) continue;
      if (is_comment) {
        if (rows_ == 0 && fields_[0] == "i") read_header();
      } else if (is_casp_keyword(first_word(line->text)) && !continues_sequence()) {
        if (rows_ > 0 && fields_[0] == "MODEL") {
          observer.warn("only the first of its models is read");
          break;
        }
        read_keyword();
      } else if (is_pair_row(fields_) || rows_ > 0 || (layout_ && !is_sequence_line(fields_))) {
        read_row();
      } else {
        read_preamble();
      }
    }
    // A predictor that gave up may have left its own message in the file.
    if (rows_ == 0) text_.fail("no contacts were found in it; it starts " + excerpt(first_line));
    finish(observer);
    return std::move(list_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { text_.fail(line_.number, cause); }

  /// A sequence's last line may be short enough to spell END, or to pass for a word.
  bool continues_sequence() const {
    const std::string_view text = line_.text;
    return rows_ == 0 && line_.number == sequence_line_ + 1 && text != "MODEL" &&
           (std::ranges::all_of(text, is_upper) || std::ranges::all_of(text, is_lower));
  }

  void read_keyword() {
    if (fields_.size() < 2) return;
    if (fields_[0] == "RMODE") mode_ = fields_[1];
    if (fields_[0] != "REMARK" || fields_.size() != 3) return;
    if (fields_[1] == "SEQ" && is_sequence_line({fields_[2]})) remarked_sequence_ += fields_[2];
    if (fields_[1] == "LENGTH") {
      list_.length = std::clamp(parse_integer(fields_[2]).value_or(0), 0, highest_number);
    }
  }

  void read_header() {
    // Between tabs a name may hold a space, and the first may be empty, over pandas's index.
    if (contains(line_.text, "\t") && !line_.text.starts_with('#')) {
      split_at('\t', line_.indented, fields_);
      fields_.erase(std::remove(fields_.begin() + 1, fields_.end(), ""), fields_.end());
    }
    if (const auto layout = layout_of_header(fields_, text_, line_.number)) layout_ = layout;
  }

  /// Only a separator can show where a row has an empty cell.
  void check_field_count() {
    const ListLayout& layout = *layout_;
    if (std::ssize(fields_) == layout.most_fields) return;
    const bool is_short = std::ssize(fields_) < layout.most_fields;
    if (is_short && contains(line_.text, "\t\t")) split_at('\t', line_.text, fields_);
    const bool separated = line_.text.find_first_of(",;\t") != std::string_view::npos;
    const int64_t count = std::ssize(fields_);
    if (count < (separated ? layout.fewest_fields : layout.most_fields) ||
        count > layout.most_fields) {
      fail(fmt::format("this row has {} fields where the list has {}; is the file whole?", count,
                       layout.most_fields));
    }
  }

  void read_preamble() {
    if (is_sequence_line(fields_) || continues_sequence()) {
      for (const std::string_view block : fields_) list_.sequence += upper_case(block);
      sequence_line_ = line_.number;
    } else if (is_mostly_numbers(fields_)) {
      fail("this row does not start with two residue numbers");
    } else {
      read_header();
    }
  }

  void read_row() {
    if (!layout_) layout_ = layout_of_row(fields_, text_, line_.number);
    const ListLayout& layout = *layout_;
    check_field_count();
    ++rows_;
    const ResidueNumber i = residue_number(fields_[layout.i]);
    const ResidueNumber j = residue_number(fields_[layout.j]);
    ListedPair pair{.i = i.number, .j = j.number, .score = 1, .line = line_.number};
    if (layout.score >= 0)
      pair.score = finite_number(fields_[layout.score], "score", text_, line_.number);
    if (!is_wanted(i.chain, j.chain)) return;
    if (layout.bounds >= 0) read_bounds(layout.bounds, pair);
    if (layout.letter_i >= 0) note_letter(pair.i, fields_[layout.letter_i]);
    if (layout.letter_j >= 0) note_letter(pair.j, fields_[layout.letter_j]);
    list_.pairs.push_back(pair);
  }

  ResidueNumber residue_number(std::string_view field) const {
    std::optional<ResidueNumber> residue = parse_residue_number(field);
    if (!residue || residue->number < 0 || residue->number > highest_number) {
      fail(fmt::format("{} is not a position along a chain", excerpt(field)));
    }
    residue->number += 1 - layout_->first_number;
    return *residue;
  }

  bool is_wanted(char chain_i, char chain_j) {
    if (layout_->gene >= 0) return chain_.empty() || fields_[layout_->gene] == chain_;
    if (chain_i == 0 && chain_j == 0) return true;
    if (!chain_.empty()) return chain_ == std::string{chain_i} && chain_i == chain_j;
    if (only_chain_ == 0) only_chain_ = chain_i;
    if (chain_i != only_chain_ || chain_j != only_chain_) {
      fail("the pairs are of several chains; choose one with --map-chain");
    }
    return true;
  }

  void read_bounds(int field, ListedPair& pair) {
    pair.cutoff = finite_number(fields_[field + 1], "distance", text_, line_.number);
    if (finite_number(fields_[field], "distance", text_, line_.number) >= contact_distance) {
      pair.score = 0;
      ++distant_;
    }
  }

  void note_letter(int number, std::string_view field) {
    const auto found = std::ranges::find_if(field, is_letter);
    if (found == field.end() || std::ranges::count_if(field, is_letter) > 1) return;
    const char letter = to_upper(*found);
    if (std::ssize(list_.letters) <= number) list_.letters.resize(number + 1, 'X');
    char& known = list_.letters[number];
    if (conflict(known, letter)) {
      fail(fmt::format("position {} is {} here, but {} on an earlier line", number, letter, known));
    }
    if (is_amino_acid(letter)) known = letter;
  }

  void finish(const FileObserver& observer) {
    if (list_.pairs.empty()) {
      text_.fail(fmt::format("it has no pairs within chain {}", excerpt(chain_)));
    }
    if (!remarked_sequence_.empty()) list_.sequence = remarked_sequence_;
    list_.format =
        mode_.empty() ? layout_->format : fmt::format("CASP RR, RMODE {}", mode_ == "2" ? 2 : 1);
    if (layout_->score < 0) observer.warn("it has no scores, so every pair is given 1");
    if (distant_ > 0) {
      observer.warn(
          fmt::format("{} pairs have a lower bound of 8 angstroms or more, so they are not "
                      "contacts; their scores are set to 0",
                      distant_));
    }
  }

  Text text_;
  const std::string& chain_;
  ContactList list_;
  std::optional<ListLayout> layout_;
  Fields fields_;
  Line line_;
  int64_t sequence_line_ = -1;
  int64_t rows_ = 0;
  int64_t distant_ = 0;
  char only_chain_ = 0;
  std::string_view mode_;
  std::string remarked_sequence_;
};

}  // namespace

ContactList read_contact_list(Text text, const std::string& chain, const FileObserver& observer) {
  return ListReader(text, chain).read(observer);
}

}  // namespace contactnet
