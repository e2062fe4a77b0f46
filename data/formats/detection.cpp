#include <contactnet/data/formats/detection.hpp>

#include <algorithm>

#include <contactnet/data/file_kind.hpp>

namespace contactnet {
namespace {

bool is_number(std::string_view field) {
  return parse_number(field).has_value();
}

/// By the first line that is a row of a profile or of a map.
std::optional<FileKind> kind_of_rows(Text text) {
  constexpr int longest_preamble = 2000;
  Fields fields;
  size_t table_width = 0;
  while (const auto line = text.next()) {
    if (line->number > longest_preamble) break;
    if (line->text.starts_with("PFRMAT RR")) return FileKind::contacts;
    if (line->text.starts_with('>') || line->text.starts_with('#')) continue;
    split_fields(line->text, fields);
    if (is_profile_row(fields)) return FileKind::profile;
    // A title may hold numbers too, but the next line is not of its shape.
    const bool in_table = is_table_row(fields);
    if (pair_columns(fields) || is_pair_row(fields) || is_numeric_row(fields) ||
        (in_table && fields.size() == table_width)) {
      return FileKind::contacts;
    }
    table_width = in_table ? fields.size() : 0;
  }
  return std::nullopt;
}

}  // namespace

bool is_json(Text text) {
  return text.next()->text.starts_with('{');
}

bool is_hhm(Text text) {
  return text.next()->text.starts_with("HHsearch 1.");
}

bool is_hmm(Text text) {
  return text.next()->text.starts_with("HMMER3/");
}

bool is_training_log(Text text) {
  return first_word(text.next()->text) == "epoch";
}

bool is_weights(Text text) {
  return !parse_weights(text.rest(), text.name()).empty();
}

bool is_horizontal_profile(Text text) {
  for (int lines = 0; lines < 8 && text.peek(); ++lines) {
    if (text.next()->text.starts_with("Pred:")) return true;
  }
  return false;
}

bool is_profile(Text text) {
  return is_horizontal_profile(text) || scratch_states(text) ||
         kind_of_rows(text) == FileKind::profile;
}

bool is_pair_list(Text text) {
  return kind_of_rows(text) == FileKind::contacts;
}

bool is_mmcif(Text text) {
  bool in_block = false;
  while (const auto line = text.next()) {
    if (line->text.starts_with('#')) continue;
    if (in_block) return line->text.starts_with('_') || line->text.starts_with("loop_");
    in_block = line->text.starts_with("data_");
    if (!in_block) break;
  }
  return false;
}

bool is_atom_record(std::string_view line) {
  const size_t end = line.starts_with("ATOM") ? 4 : line.starts_with("HETATM") ? 6 : line.size();
  return end < line.size() && !is_letter(line[end]);
}

bool is_structure(Text text) {
  if (is_mmcif(text)) return true;
  while (const auto line = text.next()) {
    if (is_atom_record(line->text)) return true;
  }
  return false;
}

std::optional<ResidueNumber> parse_residue_number(std::string_view field) {
  const bool has_chain = !field.empty() && is_upper(field.front());
  const std::optional<int> number = parse_integer(field.substr(has_chain ? 1 : 0));
  if (!number) return std::nullopt;
  return ResidueNumber{*number, has_chain ? field.front() : '\0'};
}

bool is_residue_letter(std::string_view field) {
  return field.size() == 1 && (is_letter(field[0]) || field[0] == '-');
}

int column_named(const Fields& header, std::initializer_list<std::string_view> wanted) {
  constexpr size_t longest_name = 64;
  for (const std::string_view name : wanted) {
    const std::string plain = plain_name(name);
    for (int column = 0; column < std::ssize(header); ++column) {
      if (header[column].size() <= longest_name && plain_name(header[column]) == plain)
        return column;
    }
  }
  return -1;
}

std::optional<std::pair<int, int>> pair_columns(const Fields& header) {
  // A row may name the residues I and J.
  constexpr size_t widest_header = 100;
  if (header.size() < 2 || header.size() > widest_header ||
      std::ranges::any_of(header, [](auto field) { return parse_integer(field).has_value(); })) {
    return std::nullopt;
  }
  std::vector<std::pair<std::string, std::string>> names = {{"i", "j"}, {"row", "col"}};
  for (const std::string stem :
       {"pos", "position", "resnum", "resid", "resi", "res", "residue", "index", "idx", "site"}) {
    names.insert(names.end(),
                 {{stem + '1', stem + '2'}, {stem + 'i', stem + 'j'}, {stem + 'a', stem + 'b'}});
  }
  std::vector<std::string> plain;
  for (const std::string_view name : header) plain.push_back(plain_name(name));
  for (const auto& [first, second] : names) {
    const auto i = std::ranges::find(plain, first);
    const auto j = std::ranges::find(plain, second);
    if (i != plain.end() && j != plain.end())
      return std::pair<int, int>(i - plain.begin(), j - plain.begin());
  }
  return std::nullopt;
}

bool is_pair_row(const Fields& fields) {
  if (fields.size() < 2 || !parse_residue_number(fields[0])) return false;
  // R's names for columns that had none.
  if ((fields[0] == "V1" && fields[1] == "V2") || (fields[0] == "X1" && fields[1] == "X2")) {
    return fields.size() > 2 && is_number(fields[2]);
  }
  return parse_residue_number(fields[1]) ||
         (fields.size() >= 4 && is_residue_letter(fields[1]) && parse_integer(fields[2]) &&
          is_residue_letter(fields[3]));
}

bool is_profile_row(const Fields& fields) {
  return fields.size() >= 3 && parse_integer(fields[0]) && is_residue_letter(fields[1]) &&
         !is_pair_row(fields);
}

bool is_table_row(const Fields& fields) {
  const auto is_sequence = [](std::string_view field) {
    constexpr int most_letters = 20;
    return std::ranges::count_if(field, is_upper) > most_letters;
  };
  return fields.size() >= 3 && std::ranges::count_if(fields, is_number) >= 2 &&
         std::ranges::none_of(fields, is_sequence);
}

bool is_numeric_row(const Fields& fields) {
  return fields.size() >= 2 && std::ranges::all_of(fields, is_number);
}

std::optional<std::string> scratch_states(Text text) {
  if (!text.next()->text.starts_with('>')) return std::nullopt;
  std::string states;
  while (const auto line = text.next()) {
    if (line->text.find_first_not_of("e-HEC") != std::string::npos) return std::nullopt;
    states += line->text;
  }
  const auto only = [&](const char* signs) {
    return states.find_first_not_of(signs) == std::string::npos;
  };
  return !states.empty() && (only("e-") || only("HEC")) ? std::optional(states) : std::nullopt;
}

}  // namespace contactnet
