#include <contactnet/data/formats/list_layout.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/data/formats/detection.hpp>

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
  constexpr size_t rmode_2_fields = 13;
  const size_t count = fields.size();
  if (is_residue_letter(fields[1])) {
    if (count != 5 && count != 6) return std::nullopt;
    const std::string_view format = count == 5 ? "list" : fields[4] == "0" ? "plmc" : "FreeContact";
    return ListLayout{format, 0, 2, static_cast<int>(count) - 1, 1, 3};
  }
  if (count == 2) return ListLayout{"list"};
  if (count == 3) return ListLayout{.format = "list", .score = 2};
  if (count == 5 && are_distance_bounds(fields[2], fields[3])) {
    return ListLayout{.format = "CASP RR", .score = 4, .bounds = 2};
  }
  if (count == rmode_2_fields) return ListLayout{.format = "CASP RR, RMODE 2", .score = 2};
  return std::nullopt;
}

}  // namespace

std::optional<ListLayout> layout_of_header(const Fields& names, const Text& text, int64_t line) {
  const auto positions = pair_columns(names);
  if (!positions) return std::nullopt;
  ListLayout layout{.format = format_named(names),
                    .i = positions->first,
                    .j = positions->second,
                    // Probabilities saturate, so a raw score ranks better where a file has both.
                    .score = column_named(names, {"r_sco", "cn", "apc", "p(cbcb<8)", "score",
                                                  "confidence", "probability", "prob", "p", "p0"}),
                    .letter_i = column_named(names, {"a_i", "aa_i", "i_id", "ii"}),
                    .letter_j = column_named(names, {"a_j", "aa_j", "j_id", "jj"}),
                    .gene = column_named(names, {"gene"}),
                    .most_fields = static_cast<int>(names.size())};
  if (layout.format == "GREMLIN_CPP") layout.first_number = 0;
  if (const int lower = column_named(names, {"d1"}); column_named(names, {"d2"}) == lower + 1) {
    layout.bounds = lower;
  }
  const bool third_is_score = names.size() == 3 && layout.i + layout.j == 1 &&
                              !contains(lower_case(names[2]), "dist") &&
                              column_named(names, {"d"}) < 0;
  if (layout.score < 0 && third_is_score) layout.score = 2;
  if (layout.score < 0 && names.size() > 2) {
    text.fail(line, "no column is known to hold the score; name it score");
  }
  layout.fewest_fields = 1 + std::max({layout.i, layout.j, layout.score, layout.letter_i,
                                       layout.letter_j, layout.bounds + 1, layout.gene});
  return layout;
}

ListLayout layout_of_row(const Fields& fields, const Text& text, int64_t line) {
  std::optional<ListLayout> layout = known_shape(fields);
  if (!layout) {
    text.fail(line, fmt::format("no known contact list has rows like this one, of {} fields; add a "
                                "header that names the columns i, j and score",
                                fields.size()));
  }
  layout->fewest_fields = layout->most_fields = static_cast<int>(fields.size());
  return *layout;
}

}  // namespace contactnet
