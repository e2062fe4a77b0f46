#include <contactnet/data/evaluation_report.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include <contactnet/data/json_output.hpp>
#include <contactnet/data/text_output.hpp>

namespace contactnet {
namespace {

constexpr size_t long_row = 2;
constexpr size_t all_row = 3;
constexpr size_t fifth_column = 1;
constexpr size_t whole_column = 3;

std::string list_name(size_t column) {
  return casp_divisors[column] == 1 ? "L" : fmt::format("L/{}", casp_divisors[column]);
}

Json table_json(const std::function<Json(size_t, size_t)>& cell) {
  Json table;
  for (size_t row = 0; row < casp_ranges.size(); ++row) {
    for (size_t column = 0; column < casp_divisors.size(); ++column) {
      table[casp_ranges[row].name][list_name(column)] = cell(row, column);
    }
  }
  return table;
}

/// A count is whole unless a tie was shared.
Json count_json(double count) {
  return count == std::round(count) ? Json(std::llround(count)) : Json(count);
}

std::string count_text(double count) {
  return fmt::format("{:.{}f}", count, count == std::round(count) ? 0 : 1);
}

int64_t query_length(const Evaluation& evaluation) {
  return std::ssize(evaluation.candidates.residue_f1);
}

Json mapping_json(const ChainMapping& mapping, const Evaluation& evaluation) {
  if (mapping.segments.empty()) return nullptr;
  Json segments;
  for (const MatchedSegment& segment : mapping.segments) {
    segments.push_back({{"query", Json::array({json_position(evaluation.chains, segment.first),
                                               json_position(evaluation.chains, segment.last)})},
                        {"structure", Json::array({segment.first_residue, segment.last_residue})}});
  }
  return {{"chain", mapping.chain},
          {"resolved", mapping.resolved},
          {"identical", mapping.identical},
          {"coverage", static_cast<double>(mapping.resolved) / query_length(evaluation)},
          {"segments", segments}};
}

Json accuracy_json(const Accuracy& accuracy) {
  return {{"precision", accuracy.precision()},
          {"recall", accuracy.recall()},
          {"f1", accuracy.f1()},
          {"correct", count_json(accuracy.correct)},
          {"pairs", count_json(accuracy.pairs)}};
}

/// One range's lists, by name.
struct RangeRows {
  std::string_view range;
  std::vector<std::pair<std::string, Accuracy>> lists;
};

std::vector<RangeRows> ranges_of(const Evaluation& evaluation) {
  std::vector<RangeRows> ranges;
  for (size_t row = 0; row < casp_ranges.size(); ++row) {
    ranges.push_back({casp_ranges[row].name});
    for (size_t column = 0; column < casp_divisors.size(); ++column) {
      ranges.back().lists.emplace_back(list_name(column), evaluation.table[row][column]);
    }
  }
  if (!evaluation.inter) return ranges;
  ranges.push_back({inter_range.name});
  for (size_t list = 0; list < inter_lists.size(); ++list) {
    ranges.back().lists.emplace_back(inter_lists[list].text(), (*evaluation.inter)[list]);
  }
  return ranges;
}

Json map_json(const MapEvaluation& map) {
  const Evaluation& evaluation = map.evaluation;
  Json report{{"file", map.file.string()},
              {"length", evaluation.length},
              {"complete", evaluation.complete}};
  for (const auto& [range, lists] : ranges_of(evaluation)) {
    for (const auto& [list, accuracy] : lists) {
      const Json figures = accuracy_json(accuracy);
      for (const auto& [key, value] : figures.items()) report[key][range][list] = value;
    }
    report["true_contacts"][range] = lists[0].second.native;
  }
  report["candidates"] = accuracy_json(evaluation.candidates.accuracy);
  Json residues = Json::array();
  for (int64_t i = 0; i < query_length(evaluation); ++i) {
    const double f1 = evaluation.candidates.residue_f1[i];
    if (!std::isnan(f1))
      residues.push_back(
          Json::array({json_position(evaluation.chains, i), shortest(static_cast<float>(f1))}));
  }
  report["residues"] = std::move(residues);
  report["strength_correlation"] = evaluation.strength_correlation;
  report["mapping"] = mapping_json(map.mapping, evaluation);
  return report;
}

bool has_complexes(const MethodSummary& summary) {
  return !std::isnan(summary.inter_precision[0]);
}

Json summary_json(const MethodSummary& summary) {
  const auto table_of = [](const MethodSummary::Table& table) {
    return table_json([&](size_t row, size_t column) -> Json { return table[row][column]; });
  };
  Json report{{"maps", summary.maps},
              {"precision", table_of(summary.precision)},
              {"recall", table_of(summary.recall)},
              {"f1", table_of(summary.f1)},
              {"candidate_f1", summary.candidate_f1},
              {"strength_correlation", summary.strength_correlation}};
  for (size_t list = 0; has_complexes(summary) && list < inter_lists.size(); ++list) {
    report["precision"][inter_range.name][inter_lists[list].text()] = summary.inter_precision[list];
  }
  return report;
}

std::string figure(double value) {
  return std::isnan(value) ? "-" : fmt::format("{:.3f}", value);
}

std::string mapping_text(const ChainMapping& mapping, const Evaluation& evaluation) {
  if (mapping.segments.empty()) return "";
  const int64_t length = query_length(evaluation);
  std::string text = fmt::format(
      "Chain {:?} covers {} of {} residues ({:.0f}%){}.\n", mapping.chain, mapping.resolved, length,
      100.0 * mapping.resolved / length,
      mapping.identical == 0 ? "" : fmt::format(", {} of them identical", mapping.identical));
  for (const MatchedSegment& segment : mapping.segments) {
    text += fmt::format(
        "  query {} to {} = structure {} to {}\n", evaluation.chains.label(segment.first),
        evaluation.chains.label(segment.last), segment.first_residue, segment.last_residue);
  }
  return text;
}

std::string map_table(const MapEvaluation& map) {
  const Evaluation& evaluation = map.evaluation;
  std::string text = fmt::format("{}, L = {}\n", printable(map.file.string()), evaluation.length);
  text += mapping_text(map.mapping, evaluation);
  text += fmt::format("\n{:<8}{:<6}{:>10}{:>11}{:>8}{:>7}{:>15}\n", "range", "top", "correct",
                      "precision", "recall", "F1", "true contacts");
  for (const auto& [range, lists] : ranges_of(evaluation)) {
    for (const auto& [list, cell] : lists) {
      const bool is_first = list == lists[0].first;
      text += fmt::format("{:<8}{:<6}{:>10}{:>11}{:>8}{:>7}{}\n", is_first ? range : "", list,
                          count_text(cell.correct) + '/' + count_text(cell.pairs),
                          figure(cell.precision()), figure(cell.recall()), figure(cell.f1()),
                          is_first ? fmt::format("{:>15}", cell.native) : "");
    }
  }
  const Accuracy& own = evaluation.candidates.accuracy;
  text += fmt::format("\n{}: {} of {} correct; precision {}, recall {}, F1 {}\n",
                      evaluation.complete ? "The complete map" : "Candidates",
                      count_text(own.correct), count_text(own.pairs), figure(own.precision()),
                      figure(own.recall()), figure(own.f1()));
  return text + fmt::format("Per-residue strength correlation: {}\n",
                            figure(evaluation.strength_correlation));
}

/// A row of the manifest's tables: two labels, a count and the headline figures.
class HeadlineTable {
 public:
  explicit HeadlineTable(std::span<const MapEvaluation> maps) {
    for (const MapEvaluation& map : maps) {
      target_width_ = std::max(target_width_, printable(map.target).size());
      method_width_ = std::max(method_width_, printable(map.method).size());
      has_inter_ |= map.evaluation.inter.has_value();
    }
  }

  std::string header(std::string_view target, std::string_view count) const {
    return line(target, "method", count,
                {"all L", "long L/5", "long L", "recall", "F1", "strength r", "inter 50"});
  }

  std::string row(std::string_view target, std::string_view method, int64_t count,
                  const MethodSummary& summary) const {
    return line(target, method, std::to_string(count),
                {figure(summary.precision[all_row][whole_column]),
                 figure(summary.precision[long_row][fifth_column]),
                 figure(summary.precision[long_row][whole_column]),
                 figure(summary.candidate_recall), figure(summary.candidate_f1),
                 figure(summary.strength_correlation), figure(summary.inter_precision[1])});
  }

 private:
  std::string line(std::string_view target, std::string_view method, std::string_view count,
                   const std::array<std::string, 7>& cells) const {
    std::string text = fmt::format("{:<{}}  {:<{}}{:>6}", printable(target), target_width_,
                                   printable(method), method_width_, count);
    for (const std::string& cell : std::span(cells).first(has_inter_ ? 7 : 6))
      text += fmt::format("{:>11}", cell);
    return text + '\n';
  }

  size_t target_width_ = 6;
  size_t method_width_ = 6;
  bool has_inter_ = false;
};

}  // namespace

std::string to_table(std::span<const MapEvaluation> maps) {
  std::string text;
  for (const MapEvaluation& map : maps) text += (text.empty() ? "" : "\n") + map_table(map);
  return text;
}

std::string to_json(std::span<const MapEvaluation> maps) {
  Json reports = Json::array();
  for (const MapEvaluation& map : maps) reports.push_back(map_json(map));
  return json_line(maps.size() == 1 ? reports[0] : Json{{"maps", reports}});
}

std::string to_method_table(std::span<const MapEvaluation> maps) {
  const HeadlineTable table(maps);
  std::string text =
      "Precision by range and list; recall and F1 of the top L, or of a whole complete map.\n\n";
  text += table.header("target", "L");
  for (const MapEvaluation& map : maps) {
    text += table.row(map.target, map.method, map.evaluation.length,
                      summarise_by_method({&map, 1}).at(map.method));
  }
  text += '\n' + table.header("", "maps");
  for (const auto& [method, summary] : summarise_by_method(maps))
    text += table.row("mean", method, summary.maps, summary);
  return text;
}

std::string to_method_json(std::span<const MapEvaluation> maps) {
  Json report;
  for (const auto& [method, summary] : summarise_by_method(maps))
    report["methods"][method] = summary_json(summary);
  for (const MapEvaluation& map : maps) {
    report["maps"].push_back({{"id", map.target}, {"method", map.method}});
    report["maps"].back().update(map_json(map));
  }
  return json_line(report);
}

}  // namespace contactnet
