#include <contactnet/data/formats/detection.hpp>

#include <algorithm>

namespace contactnet {

bool is_json(const Text& text) {
  return text.peek()->text.starts_with('{');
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
  const auto same = [](char a, char b) { return (a == ' ' ? '_' : to_upper(a)) == to_upper(b); };
  for (const std::string_view name : wanted) {
    for (int column = 0; column < std::ssize(header); ++column) {
      if (std::ranges::equal(header[column], name, same)) return column;
    }
  }
  return -1;
}

std::optional<std::pair<int, int>> pair_columns(const Fields& header) {
  const int i = column_named(
      header, {"i", "res1", "res_i", "pos1", "pos_i", "residue1", "residue_1", "residue_i"});
  const int j = column_named(
      header, {"j", "res2", "res_j", "pos2", "pos_j", "residue2", "residue_2", "residue_j"});
  // A row may name the residues I and J.
  const bool has_numbers =
      std::ranges::any_of(header, [](auto field) { return parse_integer(field).has_value(); });
  return i < 0 || j < 0 || has_numbers ? std::nullopt : std::optional(std::pair(i, j));
}

bool is_pair_row(const Fields& fields) {
  if (fields.size() < 2 || !parse_residue_number(fields[0])) return false;
  return parse_residue_number(fields[1]) ||
         (fields.size() >= 4 && is_residue_letter(fields[1]) && parse_integer(fields[2]) &&
          is_residue_letter(fields[3]));
}

bool is_profile_row(const Fields& fields) {
  return fields.size() >= 3 && parse_integer(fields[0]) && is_residue_letter(fields[1]) &&
         !is_pair_row(fields);
}

bool is_numeric_row(const Fields& fields) {
  return fields.size() >= 2 &&
         std::ranges::all_of(fields, [](auto field) { return parse_number(field).has_value(); });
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
