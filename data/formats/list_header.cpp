#include <contactnet/data/formats/list_header.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace contactnet {
namespace {

bool is_casp_keyword(std::string_view word) {
  constexpr std::array keywords = {"PFRMAT", "TARGET", "AUTHOR", "METHOD", "REMARK", "MODEL",
                                   "RMODE",  "PARENT", "ENDMDL", "END",    "TER",    "SEQRES"};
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

int64_t length_in(std::string_view field) {
  return std::clamp(parse_integer(field).value_or(0), 0, highest_number);
}

}  // namespace

/// A sequence's last line may be short enough to spell END, or to pass for a word.
bool ListHeader::continues_sequence(const Line& line) const {
  return line.number == sequence_line_ + 1 && line.text != "MODEL" &&
         (std::ranges::all_of(line.text, is_upper) || std::ranges::all_of(line.text, is_lower));
}

bool ListHeader::take_keyword(const Line& line, const Fields& fields) {
  if (!is_casp_keyword(first_word(line.text)) || continues_sequence(line)) return false;
  if (fields[0] == "PFRMAT") lacks_end_ = true;
  if (fields[0].starts_with("END")) lacks_end_ = false;
  if (fields.size() < 2) return true;
  if (fields[0] == "RMODE") mode_ = fields[1];
  if (fields[0] == "SEQRES" && is_sequence_line({fields[1]})) remarked_sequence_ += fields[1];
  if (fields[0] == "REMARK") read_remark(fields);
  return true;
}

void ListHeader::read_remark(const Fields& fields) {
  if (fields.size() == 2 && fields[1] == "COMPLETE") complete_ = true;
  if (fields.size() == 3 && fields[1] == "LENGTH") length_ = length_in(fields[2]);
  if (fields.size() == 3 && fields[1] == "SEQ" && is_sequence_line({fields[2]}))
    remarked_sequence_ += fields[2];
  if (fields.size() == 4 && fields[1] == "CHAINS" && length_in(fields[2]) > 0 &&
      length_in(fields[3]) > 0) {
    chain_lengths_ = {length_in(fields[2]), length_in(fields[3])};
  }
}

bool ListHeader::take_sequence(const Line& line, const Fields& fields) {
  if (!is_sequence_line(fields) && !continues_sequence(line)) return false;
  for (const std::string_view block : fields) sequence_ += upper_case(block);
  sequence_line_ = line.number;
  return true;
}

void ListHeader::describe(ContactList& list) const {
  list.sequence = remarked_sequence_.empty() ? sequence_ : remarked_sequence_;
  list.length = length_;
  list.chain_lengths = chain_lengths_;
  list.complete = complete_;
  if (mode_.empty()) return;
  list.format = fmt::format("CASP RR, RMODE {}", mode_ == "2" ? 2 : 1);
  list.clues.known_scores = true;
}

}  // namespace contactnet
