#include <contactnet/data/formats/contact_list.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/list_header.hpp>
#include <contactnet/data/formats/list_layout.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/native_contacts.hpp>
#include <contactnet/data/statistics.hpp>

namespace contactnet {
namespace {

/// The published rrQNet tool prints this above pairs that it counts from 0.
constexpr std::string_view rrqnet_mark = "The score is based on the following contacts";

/// Some predictors call 10 or 12 angstroms a contact.
constexpr float widest_contact = 12;

/// A damaged first row must not pass for a title.
bool is_mostly_numbers(const Fields& fields) {
  const auto is_word = [](std::string_view field) { return !parse_number(field); };
  return fields.size() >= 3 && std::ranges::count_if(fields, is_word) <= 1;
}

bool is_spreadsheet_error(std::string_view line) {
  return std::ranges::any_of(std::array{"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!"},
                             [&](const char* error) { return line.starts_with(error); });
}

class ListReader {
 public:
  ListReader(const Text& text, const std::string& columns) : text_(text), columns_(columns) {}

  ContactList read(const FileObserver& observer) {
    const std::string_view first_line = text_.peek()->text;
    if (!columns_.empty()) layout_ = layout_of_columns(columns_, {});
    while (const auto line = text_.next()) {
      line_ = *line;
      const bool is_comment = (line->text.starts_with('#') && !is_spreadsheet_error(line->text)) ||
                              line->text.starts_with('>');
      split_fields(line->text.substr(is_comment ? 1 : 0), fields_);
      if (fields_.empty()) continue;
      if (is_comment) {
        if (rows_ == 0 && (fields_[0] == "i" || !columns_.empty())) read_names();
        if (rows_ == 0) names_ = fields_;
      } else if (header_.take_keyword(line_, fields_)) {
        if (rows_ == 0 || fields_[0] != "MODEL") continue;
        observer.warn("only the first of its models is read");
        return finish(observer);
      } else if (is_row()) {
        read_row();
      } else if (rows_ == 0) {
        read_preamble();
      }
    }
    // A predictor that gave up may have left its own message in the file.
    if (rows_ == 0) {
      text_.fail(
          fmt::format("no contacts were found in it{}; it starts {}. If it is a table of pairs, {}",
                      columns_.empty() ? "" : " under the columns " + excerpt(columns_),
                      excerpt(first_line), ask_for_columns));
    }
    if (header_.lacks_end())
      observer.warn("the closing END is missing, so the file may be cut off");
    return finish(observer);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { text_.fail(line_.number, cause); }

  bool is_row() const {
    if (columns_.empty())
      return rows_ > 0 || is_pair_row(fields_) || (layout_ && is_table_row(fields_));
    if (!layout_) return false;
    // Records of another kind have another tag, and another shape.
    if (rows_ > 0)
      return tag_.empty() || fields_[0] == tag_ || std::ssize(fields_) == layout_->fields;
    return std::ssize(fields_) >= layout_->fewest_fields() &&
           parse_residue_number(fields_[layout_->i]) && parse_residue_number(fields_[layout_->j]);
  }

  void read_names() {
    // Between tabs a name may hold a space, and the first may be empty, over pandas's index.
    if (contains(line_.text, "\t") && !line_.text.starts_with('#')) {
      split_at('\t', line_.indented, fields_);
      fields_.erase(std::remove(fields_.begin() + 1, fields_.end(), ""), fields_.end());
    }
    names_ = fields_;
    const auto layout = columns_.empty() ? layout_of_header(names_, text_, line_.number)
                                         : layout_of_columns(columns_, names_);
    if (layout) layout_ = layout;
  }

  void read_preamble() {
    if (header_.take_sequence(line_, fields_)) return;
    if (line_.text.starts_with(rrqnet_mark)) list_.first_number = 0;
    if (columns_.empty() && !fields_[0].empty() && is_mostly_numbers(fields_)) {
      fail(fmt::format("this row does not start with two residue numbers; {}", ask_for_columns));
    }
    read_names();
  }

  void settle_layout() {
    if (!layout_ && names_.size() == fields_.size())
      layout_ = layout_of_header(names_, text_, line_.number);
    // R's write.table quotes its row names, and gives them no header.
    if (line_.text.starts_with('"') && fields_.size() == names_.size() + 1) {
      names_.insert(names_.begin(), "");
      if (layout_ && columns_.empty()) layout_ = layout_->shifted();
      if (!columns_.empty()) layout_ = layout_of_columns(columns_, names_);
    }
    if (!layout_) layout_ = layout_of_row(fields_, names_, text_, line_.number);
    if (columns_.empty()) return;
    layout_->fields = static_cast<int>(fields_.size());
    if (!parse_residue_number(fields_[0])) tag_ = fields_[0];
  }

  /// Only a separator can show where a row has an empty cell.
  void check_field_count() {
    const ListLayout& layout = *layout_;
    if (std::ssize(fields_) < layout.fields && contains(line_.text, "\t\t"))
      split_at('\t', line_.text, fields_);
    const int64_t count = std::ssize(fields_);
    const bool is_loose =
        count != layout.fields &&
        (!columns_.empty() ||
         (count < layout.fields && line_.text.find_first_of(",;\t") != std::string_view::npos));
    if (count < fewest_fields_ || (count != layout.fields && !is_loose)) {
      fail(fmt::format("this row has {} fields where the list has {}; is the file whole?", count,
                       layout.fields));
    }
  }

  float number(int field, std::string_view what) const {
    return finite_number(fields_[field], what, text_, line_.number);
  }

  void read_row() {
    if (rows_++ == 0) {
      settle_layout();
      fewest_fields_ = layout_->fewest_fields();
    }
    const ListLayout& layout = *layout_;
    check_field_count();
    const ResidueNumber i = residue_number(fields_[layout.i]);
    const ResidueNumber j = residue_number(fields_[layout.j]);
    ListedPair pair{.i = i.number,
                    .j = j.number,
                    .score = layout.score < 0 ? 1 : number(layout.score, "score"),
                    .line = static_cast<int>(line_.number),
                    .chain_i = chain_index(i.chain, layout.chain_i, true),
                    .chain_j = chain_index(j.chain, layout.chain_j, false)};
    for (int k = 1; k < layout.score_fields; ++k) pair.score += number(layout.score + k, "score");
    if (layout.letter_i >= 0) note_letter(pair.chain_i, pair.i, fields_[layout.letter_i]);
    if (layout.letter_j >= 0) note_letter(pair.chain_j, pair.j, fields_[layout.letter_j]);
    if (layout.bounds >= 0) {
      pair.cutoff = number(layout.bounds + 1, "distance");
      if (number(layout.bounds, "distance") >= contact_distance || pair.cutoff > widest_contact) {
        ++list_.distant;
        return;
      }
    }
    if (layout.rival >= 0) {
      const double rival = parse_number(fields_[layout.rival]).value_or(0);
      rivals_.push_back(std::abs(rival) < 1e30 ? rival : 0);
    }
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

  uint8_t chain_index(const char& prefix, int column, bool is_first) {
    std::string_view name(&prefix, prefix == 0 ? 0 : 1);
    list_.has_prefixes |= prefix != 0;
    if (column >= 0) name = fields_[column];
    if (layout_->gene >= 0 && !fields_[layout_->gene].empty()) {
      const std::string_view genes = fields_[layout_->gene];
      name = genes.substr(is_first ? 0 : genes.size() - 1, 1);
    }
    const auto known = std::ranges::find(list_.chains, name, &ListedChain::name);
    if (known != list_.chains.end()) return static_cast<uint8_t>(known - list_.chains.begin());
    if (list_.chains.size() > UINT8_MAX) fail("the pairs are of too many chains");
    list_.chains.push_back({std::string(name)});
    return static_cast<uint8_t>(list_.chains.size() - 1);
  }

  void note_letter(uint8_t chain, int position, std::string_view field) {
    const auto found = std::ranges::find_if(field, is_letter);
    if (found == field.end() || std::ranges::count_if(field, is_letter) > 1) return;
    const char letter = to_upper(*found);
    std::string& letters = list_.chains[chain].letters;
    if (std::ssize(letters) <= position) letters.resize(position + 1, 'X');
    char& known = letters[position];
    if (conflict(known, letter)) {
      fail(fmt::format("position {} is {} here, but {} on an earlier line", position, letter,
                       known));
    }
    if (is_amino_acid(letter)) known = letter;
  }

  void weigh_rivals() {
    std::vector<double> scores;
    scores.reserve(list_.pairs.size());
    for (const ListedPair& pair : list_.pairs) scores.push_back(pair.score);
    const auto varies = [](const auto& values) {
      return std::ranges::min(values) != std::ranges::max(values);
    };
    const bool is_void = !varies(scores) && (varies(rivals_) || scores[0] == 0);
    for (size_t k = 0; is_void && k < scores.size(); ++k) {
      list_.pairs[k].score = static_cast<float>(rivals_[k]);
    }
    if (!layout_->known_scores && pearson(scores, rivals_) < -0.3) {
      text_.fail(
          fmt::format("its last two columns rank the pairs in opposite ways; {}", ask_for_columns));
    }
  }

  ContactList finish(const FileObserver& observer) {
    if (list_.distant > 0) {
      const std::string cause = fmt::format(
          "{} rows are not contacts: their lower bound is 8 angstroms or more, or their upper "
          "bound is over 12",
          list_.distant);
      list_.pairs.empty() ? observer.fail(cause) : observer.warn(cause);
    }
    if (!rivals_.empty()) weigh_rivals();
    list_.format = list_.first_number ? "rrQNet" : layout_->format;
    list_.clues = {layout_->score_name, layout_->known_scores};
    list_.numbers_joined = layout_->gene >= 0;
    header_.describe(list_);
    const auto is_zero = [](const ListedPair& pair) { return pair.i == 0 || pair.j == 0; };
    if (!columns_.empty() && std::ranges::any_of(list_.pairs, is_zero)) list_.first_number = 0;
    return std::move(list_);
  }

  Text text_;
  const std::string& columns_;
  ContactList list_;
  ListHeader header_;
  std::optional<ListLayout> layout_;
  int fewest_fields_ = 0;
  /// The last line of words before the first row.
  Fields names_;
  /// The word that opens the first row, if one does.
  std::string_view tag_;
  std::vector<double> rivals_;
  Fields fields_;
  Line line_;
  int64_t rows_ = 0;
};

}  // namespace

ContactList read_contact_list(Text text, const std::string& columns, const FileObserver& observer) {
  return ListReader(text, columns).read(observer);
}

}  // namespace contactnet
