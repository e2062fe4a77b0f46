#include <contactnet/data/formats/list_layout.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/value_order.hpp>

namespace contactnet {
namespace {

std::string_view format_named(const Fields& header) {
  if (column_named(header, {"r_sco"}) >= 0) return "GREMLIN";
  if (column_named(header, {"ii"}) >= 0 && column_named(header, {"apc"}) >= 0) return "GREMLIN_CPP";
  if (column_named(header, {"p(cbcb<8)"}) >= 0) return "ColabFold";
  if (column_named(header, {"cn"}) >= 0) return "EVcouplings";
  return column_named(header, {"res1"}) >= 0 ? "PconsC" : "table";
}

bool are_distance_bounds(std::string_view lower_field, std::string_view upper_field) {
  const double lower = parse_number(lower_field).value_or(-1);
  const double upper = parse_number(upper_field).value_or(-1);
  constexpr double closest_atoms = 2;
  return lower >= 0 && upper >= lower && (upper >= closest_atoms || upper == 0);
}

std::optional<ListLayout> known_shape(const Fields& fields) {
  constexpr int rmode_2_fields = 13;
  const int count = static_cast<int>(fields.size());
  if (!is_pair_row(fields)) return std::nullopt;
  if (is_residue_letter(fields[1])) {
    if (count == 4) return ListLayout{"list", 0, 2, -1, 1, 3};
    if (count == 5 && parse_number(fields[4])) return ListLayout{"list", 0, 2, 4, 1, 3};
    if (count != 6 && count != 8) return std::nullopt;
    const std::string_view format = count == 8         ? "EVcouplings"
                                    : fields[4] == "0" ? "plmc"
                                                       : "FreeContact";
    return ListLayout{.format = format,
                      .j = 2,
                      .score = count - 1,
                      .letter_i = 1,
                      .letter_j = 3,
                      .rival = count - 2,
                      .known_scores = true};
  }
  if (count == 2) return ListLayout{"list"};
  if (count == 3) return ListLayout{.format = "list", .score = 2};
  // After an index, the third field would be a residue's number.
  if (count == 4 && parse_number(fields[2]) && parse_integer(fields[2]).value_or(0) == 0) {
    return ListLayout{.format = "mean-field DCA", .score = 3, .rival = 2};
  }
  if (count == 5 && are_distance_bounds(fields[2], fields[3])) {
    return ListLayout{.format = "CASP RR", .score = 4, .bounds = 2, .known_scores = true};
  }
  if (count != rmode_2_fields) return std::nullopt;
  return ListLayout{.format = "CASP RR, RMODE 2", .score = 2, .known_scores = true};
}

/// As R, pandas and people head a column that counts the rows.
bool names_index(std::string_view name) {
  return name.empty() ||
         column_named({name}, {"unnamed0", "index", "idx", "id", "n", "no", "rank"}) == 0;
}

/// The only column left beside the positions, or else one of several with telling names; -1 if
/// there is none to take, and nothing if it is unclear.
std::optional<int> other_values(const Fields& names, const ListLayout& layout) {
  std::vector<int> left;
  for (int column = names_index(names[0]) ? 1 : 0; column < std::ssize(names); ++column) {
    const int used[] = {layout.i,        layout.j,       layout.letter_i,
                        layout.letter_j, layout.chain_i, layout.chain_j};
    if (std::ranges::count(used, column) == 0) left.push_back(column);
  }
  if (left.size() == 1) return left[0];
  if (left.empty()) return column_named(names, {"rank"});
  const auto says = [&](Values values) {
    return std::ranges::find_if(left,
                                [&](int column) { return values_named(names[column]) == values; });
  };
  if (says(Values::automatic) != left.end()) return std::nullopt;
  return says(Values::distances) != left.end() ? *says(Values::distances) : left[0];
}

void find_labels(const Fields& names, ListLayout& layout) {
  layout.letter_i = column_named(names, {"a_i", "aa_i", "i_id", "ii", "aa1"});
  layout.letter_j = column_named(names, {"a_j", "aa_j", "j_id", "jj", "aa2"});
  layout.chain_i = column_named(names, {"segment_i", "chain_i", "chain1", "chain_a", "chain_id1"});
  layout.chain_j = column_named(names, {"segment_j", "chain_j", "chain2", "chain_b", "chain_id2"});
  if (layout.chain_i < 0 || layout.chain_j < 0)
    layout.chain_i = layout.chain_j = column_named(names, {"chain"});
  layout.gene = column_named(names, {"gene"});
}

}  // namespace

int ListLayout::fewest_fields() const {
  return 1 + std::max({i, j, score + score_fields - 1, letter_i, letter_j, rival, bounds + 1,
                       chain_i, chain_j, gene});
}

ListLayout ListLayout::shifted() const {
  ListLayout moved = *this;
  for (int* field :
       {&moved.i, &moved.j, &moved.score, &moved.letter_i, &moved.letter_j, &moved.rival,
        &moved.bounds, &moved.chain_i, &moved.chain_j, &moved.gene, &moved.fields}) {
    *field += *field >= 0 ? 1 : 0;
  }
  return moved;
}

std::optional<ListLayout> layout_of_header(const Fields& names, const Text& text, int64_t line) {
  const auto positions = pair_columns(names);
  if (!positions) return std::nullopt;
  ListLayout layout{
      .format = format_named(names),
      .i = positions->first,
      .j = positions->second,
      // Probabilities saturate, so a raw score ranks better where a file has both.
      .score = column_named(names, {"r_sco", "cn", "apc", "p(cbcb<8)", "score", "confidence",
                                    "probability", "prob", "p", "p0", "di"}),
      .fields = static_cast<int>(names.size())};
  layout.known_scores = layout.score >= 0;
  find_labels(names, layout);
  if (layout.format == "GREMLIN_CPP") layout.first_number = 0;
  if (const int lower = column_named(names, {"d1"}); column_named(names, {"d2"}) == lower + 1) {
    layout.bounds = lower;
  }
  const std::optional<int> score = layout.known_scores ? layout.score : other_values(names, layout);
  if (!score)
    text.fail(line, fmt::format("no column is known to hold the score; {}", ask_for_columns));
  layout.score = *score;
  if (layout.score >= 0) layout.score_name = names[layout.score];
  return layout;
}

ListLayout layout_of_row(const Fields& fields, const Fields& names, const Text& text,
                         int64_t line) {
  const bool is_headed = names.size() == fields.size();
  const bool has_index = fields.size() > 2 && is_headed && names_index(names[0]);
  std::optional<ListLayout> layout =
      known_shape({fields.begin() + (has_index ? 1 : 0), fields.end()});
  if (!layout) {
    text.fail(line, fmt::format("no known contact list has rows like this one, of {} fields; {}",
                                fields.size(), ask_for_columns));
  }
  if (has_index) layout = layout->shifted();
  layout->fields = static_cast<int>(fields.size());
  if (is_headed && layout->score >= 0) layout->score_name = names[layout->score];
  return *layout;
}

std::optional<ListLayout> layout_of_columns(const std::string& columns, const Fields& names) {
  constexpr int widest = 10'000;
  const std::vector<std::string> words = split_cells(columns, ',');
  const auto refuse = [&] {
    throw InputError(
        fmt::format("--columns must be I,J,SCORE or I,J, by name or by number from 1, not {}",
                    excerpt(columns)));
  };
  if (words.size() < 2 || words.size() > 3 || words[0] == words[1]) refuse();
  ListLayout layout{"table"};
  int* const places[] = {&layout.i, &layout.j, &layout.score};
  for (size_t k = 0; k < words.size(); ++k) {
    const size_t dash = k == 2 ? words[k].find('-', 1) : std::string::npos;
    const std::optional<int> first = parse_integer(words[k].substr(0, dash));
    const std::optional<int> last =
        dash == std::string::npos ? first : parse_integer(words[k].substr(dash + 1));
    if (words[k].empty() || (first && (*first < 1 || last < first || last > widest))) refuse();
    *places[k] = first ? *first - 1 : column_named(names, {words[k]});
    if (*places[k] < 0) return std::nullopt;
    if (first) layout.score_fields = *last - *first + 1;
  }
  find_labels(names, layout);
  if (layout.score >= 0 && layout.score < std::ssize(names))
    layout.score_name = names[layout.score];
  return layout;
}

}  // namespace contactnet
