#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/profile.hpp>

namespace contactnet {
namespace {

/// The rows of a profile, whatever their columns mean.
struct Table {
  /// The lines above the first row.
  std::string header;
  std::string sequence;
  /// Each row's state letter, if the rows have one.
  std::string states;
  size_t width = 0;
  std::vector<float> values;

  int64_t length() const { return std::ssize(sequence); }
  std::span<const float> row(int64_t index) const {
    return std::span(values).subspan(index * width, width);
  }
};

constexpr size_t amino_acids = blast_letters.size();

/// In columns three wide, -10 touches the number before it.
Fields separated_at_minus_signs(const Fields& fields) {
  Fields separated;
  for (std::string_view field : fields) {
    for (size_t k = 1; k < field.size(); ++k) {
      if (field[k] != '-' || !is_digit(field[k - 1])) continue;
      separated.push_back(field.substr(0, k));
      field.remove_prefix(k);
      k = 0;
    }
    separated.push_back(field);
  }
  return separated;
}

void add_row(const Fields& fields, int64_t line, const Text& text, Table& table) {
  if (parse_integer(fields[0]) != table.length() + 1) {
    text.fail(line,
              fmt::format("expected residue {}, not {}", table.length() + 1, excerpt(fields[0])));
  }
  const bool has_state = is_residue_letter(fields[2]);
  Fields numbers = separated_at_minus_signs({fields.begin() + (has_state ? 3 : 2), fields.end()});
  // Of a PSSM's row only the log-odds are used.
  if (numbers.size() > amino_acids) numbers.resize(amino_acids);
  if (table.sequence.empty()) table.width = numbers.size();
  if (numbers.size() != table.width ||
      table.states.size() != (has_state ? table.sequence.size() : 0)) {
    text.fail(line, "this row's fields differ from the first row's; is the file whole?");
  }
  for (const std::string_view field : numbers) {
    const float value = finite_number(field, "value", text, line);
    if (table.width != amino_acids && (value < 0 || value > 1)) {
      text.fail(line, fmt::format("the value {} is not between 0 and 1", excerpt(field)));
    }
    table.values.push_back(value);
  }
  table.sequence += is_letter(fields[1][0]) ? to_upper(fields[1][0]) : 'X';
  if (has_state) table.states += to_upper(fields[2][0]);
}

Table read_table(Text text) {
  Table table;
  Fields fields;
  while (const auto line = text.next()) {
    split_fields(line->text, fields);
    if (is_profile_row(fields)) {
      add_row(fields, line->number, text, table);
    } else if (table.sequence.empty()) {
      table.header.append(line->text).append("\n");
    } else if (is_digit(line->text.front())) {
      text.fail(line->number, "this is not a row of the profile; is the file whole?");
    }
  }
  if (table.sequence.empty()) {
    text.fail("this is not a PSI-BLAST, PSIPRED, RaptorX-Property, solv or SCRATCH profile");
  }
  return table;
}

/// The order in the header's line of letters, or else PSI-BLAST's own.
std::string pssm_order(std::string_view header) {
  Fields words;
  for (const std::string& line : split_cells(header, '\n')) {
    split_fields(line, words);
    std::string letters;
    for (const std::string_view word : words) letters += word.size() == 1 ? word : "";
    letters.resize(amino_acids);
    if (std::ranges::is_permutation(letters, blast_letters)) return letters;
  }
  return std::string(blast_letters);
}

Profile pssm_of(const Table& table) {
  const std::string order = pssm_order(table.header);
  const Tensor values = Tensor::zeros({table.length(), amino_acids});
  for (int64_t i = 0; i < table.length(); ++i) {
    for (size_t k = 0; k < amino_acids; ++k) {
      values.data()[i * amino_acids + state_letters.find(order[k]) - 1] = table.row(i)[k];
    }
  }
  return {ProfileKind::pssm, table.sequence, values, "PSI-BLAST PSSM"};
}

struct StateLayout {
  std::string_view format;
  ProfileKind kind;
  /// The state in each of the file's columns, and which of the three it counts towards.
  std::string_view order;
  std::string_view target;
  /// What a header of this format holds.
  std::string_view mark;
};

constexpr StateLayout state_layouts[] = {
    {"RaptorX-Property ss3", ProfileKind::secondary_structure, "HEC", "012", "H E C"},
    {"PSIPRED", ProfileKind::secondary_structure, "CHE", "201", "PSIPRED"},
    {"RaptorX-Property acc", ProfileKind::accessibility, "BME", "012", "order of B"},
    {"RaptorX-Property ss8", ProfileKind::secondary_structure, "HGIEBTSL", "00011222", "H G I E"}};

/// The rows whose state letter is that of their largest value.
int64_t agreeing_rows(const Table& table, const StateLayout& layout) {
  if (table.width != layout.order.size() || table.states.empty()) return -1;
  int64_t agreeing = 0;
  for (int64_t i = 0; i < table.length(); ++i) {
    const size_t column = layout.order.find(table.states[i]);
    agreeing += table.states[i] == 'X' ||
                (column < table.width && table.row(i)[column] == std::ranges::max(table.row(i)));
  }
  return agreeing;
}

/// Headers get lost and extensions mislead, so the state letters tell the order of the columns.
const StateLayout& state_layout_of(const Table& table, const Text& text) {
  const auto merit = [&](const StateLayout& layout) {
    return std::pair(agreeing_rows(table, layout), contains(table.header, layout.mark));
  };
  const StateLayout& best = *std::ranges::max_element(state_layouts, {}, merit);
  if (agreeing_rows(table, best) < 0.75 * table.length()) {
    text.fail(
        "the order of its columns is not known: the state letters follow neither PSIPRED's "
        "(C H E) nor RaptorX-Property's (H E C, B M E, H G I E B T S L)");
  }
  return best;
}

Profile states_of(const Table& table, const StateLayout& layout) {
  const Tensor values = Tensor::zeros({table.length(), 3});
  for (int64_t i = 0; i < table.length(); ++i) {
    // PSIPRED's rows do not sum to 1.
    const std::span<const float> row = table.row(i);
    const float sum = std::accumulate(row.begin(), row.end(), 0.0F);
    for (size_t k = 0; k < table.width && sum > 0; ++k) {
      values.data()[3 * i + layout.target[k] - '0'] += row[k] / sum;
    }
  }
  return {layout.kind, table.sequence, values, std::string(layout.format)};
}

/// Spreads a predicted relative accessibility over the states, whose cuts are at 0.1 and 0.4.
std::array<float, 3> accessibility_states(float relative) {
  constexpr float typical_error = 0.08F;
  const auto chance_under = [&](float cut) {
    return 1 / (1 + std::exp((relative - cut) / typical_error));
  };
  return {chance_under(0.1F), chance_under(0.4F) - chance_under(0.1F), 1 - chance_under(0.4F)};
}

Profile solv_of(const Table& table) {
  const Tensor values = Tensor::zeros({table.length(), 3});
  for (int64_t i = 0; i < table.length(); ++i) {
    std::ranges::copy(accessibility_states(table.values[i]), values.data() + 3 * i);
  }
  return {ProfileKind::accessibility, table.sequence, values, "MetaPSICOV solv"};
}

Profile scratch_of(const std::string& states) {
  const bool is_secondary = is_upper(states[0]);
  const Tensor values = Tensor::zeros({std::ssize(states), 3});
  for (size_t i = 0; i < states.size(); ++i) {
    float* const row = values.data() + 3 * i;
    if (is_secondary) {
      row[std::string_view("HEC").find(states[i])] = 1;
    } else {
      // SCRATCH cuts at 0.25, in the middle of the medium state.
      row[1] = 1.0F / 3;
      row[states[i] == 'e' ? 2 : 0] = 2.0F / 3;
    }
  }
  return {is_secondary ? ProfileKind::secondary_structure : ProfileKind::accessibility, "", values,
          "SCRATCH"};
}

/// PSIPRED's .horiz gives a state and a digit: ten times the state's lead over the next likeliest.
Profile horizontal_profile(Text text) {
  std::string digits;
  std::string states;
  std::string sequence;
  while (const auto line = text.next()) {
    const std::string_view label = first_word(line->text);
    const std::string_view rest = trimmed(line->text.substr(label.size()));
    if (label == "Conf:") digits += rest;
    if (label == "Pred:") states += rest;
    if (label == "AA:") sequence += upper_case(rest);
  }
  if (states.empty() || digits.size() != states.size() || sequence.size() != states.size() ||
      !std::ranges::all_of(digits, is_digit) ||
      states.find_first_not_of("HEC") != std::string::npos) {
    text.fail("the Conf, Pred and AA lines of this .horiz file do not agree; is the file whole?");
  }
  const Tensor values = Tensor::zeros({std::ssize(states), 3});
  for (size_t i = 0; i < states.size(); ++i) {
    const float lead = (static_cast<float>(digits[i] - '0') + 0.5F) / 10;
    std::fill_n(values.data() + 3 * i, 3, (1 - lead) / 3);
    values.data()[3 * i + std::string_view("HEC").find(states[i])] += lead;
  }
  return {ProfileKind::secondary_structure, sequence, values, "PSIPRED horiz"};
}

}  // namespace

Profile parse_profile(std::string_view bytes, const std::string& name) {
  const Text text(bytes, name);
  if (const auto states = scratch_states(text)) return scratch_of(*states);
  if (is_horizontal_profile(text)) return horizontal_profile(text);
  const Table table = read_table(text);
  if (table.width == amino_acids) return pssm_of(table);
  if (table.width == 1 && table.states.empty()) return solv_of(table);
  return states_of(table, state_layout_of(table, text));
}

}  // namespace contactnet
