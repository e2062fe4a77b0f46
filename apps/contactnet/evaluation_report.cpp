#include "apps/contactnet/evaluation_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>

#include "apps/common/output.hpp"

namespace contactnet::app {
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

Json mapping_json(const ChainMapping& mapping, int64_t length) {
  if (mapping.segments.empty()) return nullptr;
  Json segments;
  for (const MatchedSegment& segment : mapping.segments) {
    segments.push_back({{"query", {segment.first + 1, segment.last + 1}},
                        {"structure", Json::array({segment.first_residue, segment.last_residue})}});
  }
  return {{"chain", mapping.chain},
          {"resolved", mapping.resolved},
          {"identical", mapping.identical},
          {"coverage", static_cast<double>(mapping.resolved) / length},
          {"segments", segments}};
}

Json map_json(const MapEvaluation& map) {
  const Evaluation& evaluation = map.evaluation;
  const auto table_of = [&](auto member) {
    return table_json([&](size_t row, size_t column) -> Json {
      return std::invoke(member, evaluation.table[row][column]);
    });
  };
  Json true_contacts;
  for (size_t row = 0; row < casp_ranges.size(); ++row) {
    true_contacts[casp_ranges[row].name] = evaluation.table[row][0].native;
  }
  return {{"file", map.file.string()},
          {"length", evaluation.length},
          {"precision", table_of(&Accuracy::precision)},
          {"recall", table_of(&Accuracy::recall)},
          {"f1", table_of(&Accuracy::f1)},
          {"correct", table_of(&Accuracy::correct)},
          {"pairs", table_of(&Accuracy::pairs)},
          {"true_contacts", true_contacts},
          {"strength_correlation", evaluation.strength_correlation},
          {"mapping", mapping_json(map.mapping, evaluation.length)}};
}

Json summary_json(const MethodSummary& summary) {
  const auto table_of = [](const MethodSummary::Table& table) {
    return table_json([&](size_t row, size_t column) -> Json { return table[row][column]; });
  };
  return {{"maps", summary.maps},
          {"precision", table_of(summary.precision)},
          {"recall", table_of(summary.recall)},
          {"f1", table_of(summary.f1)},
          {"strength_correlation", summary.strength_correlation}};
}

std::string figure(double value) {
  return std::isnan(value) ? "-" : fmt::format("{:.3f}", value);
}

void print_mapping(const ChainMapping& mapping, int64_t length) {
  if (mapping.segments.empty()) return;
  fmt::print(
      "Chain {:?} covers {} of {} residues ({:.0f}%){}.\n", mapping.chain, mapping.resolved, length,
      100.0 * mapping.resolved / length,
      mapping.identical == 0 ? "" : fmt::format(", {} of them identical", mapping.identical));
  for (const MatchedSegment& segment : mapping.segments) {
    fmt::print("  query {} to {} = structure {} to {}\n", segment.first + 1, segment.last + 1,
               segment.first_residue, segment.last_residue);
  }
}

void print_table(const MapEvaluation& map) {
  const Evaluation& evaluation = map.evaluation;
  fmt::print("{}, L = {}\n", printable(map.file.string()), evaluation.length);
  print_mapping(map.mapping, evaluation.length);
  fmt::print("\n{:<8}{:<6}{:>10}{:>11}{:>8}{:>7}{:>15}\n", "range", "top", "correct", "precision",
             "recall", "F1", "true contacts");
  for (size_t row = 0; row < casp_ranges.size(); ++row) {
    for (size_t column = 0; column < casp_divisors.size(); ++column) {
      const Accuracy& cell = evaluation.table[row][column];
      fmt::print("{:<8}{:<6}{:>10}{:>11}{:>8}{:>7}{}\n", column == 0 ? casp_ranges[row].name : "",
                 list_name(column), fmt::format("{}/{}", cell.correct, cell.pairs),
                 figure(cell.precision()), figure(cell.recall()), figure(cell.f1()),
                 column == 0 ? fmt::format("{:>15}", cell.native) : "");
    }
  }
  fmt::print("\nPer-residue strength correlation: {}\n", figure(evaluation.strength_correlation));
}

/// A row of the manifest's tables: two labels, a count and the headline figures.
class HeadlineTable {
 public:
  explicit HeadlineTable(std::span<const MapEvaluation> maps) {
    for (const MapEvaluation& map : maps) {
      target_width_ = std::max(target_width_, printable(map.target).size());
      method_width_ = std::max(method_width_, printable(map.method).size());
    }
  }

  void print_header(std::string_view target, std::string_view count) const {
    print(target, "method", count, {"all L", "long L/5", "long L", "recall", "F1", "strength r"});
  }

  void print_row(std::string_view target, std::string_view method, int64_t count,
                 const MethodSummary& summary) const {
    print(target, method, std::to_string(count),
          {figure(summary.precision[all_row][whole_column]),
           figure(summary.precision[long_row][fifth_column]),
           figure(summary.precision[long_row][whole_column]),
           figure(summary.recall[all_row][whole_column]), figure(summary.f1[all_row][whole_column]),
           figure(summary.strength_correlation)});
  }

 private:
  void print(std::string_view target, std::string_view method, std::string_view count,
             const std::array<std::string, 6>& cells) const {
    fmt::print("{:<{}}  {:<{}}{:>6}", printable(target), target_width_, printable(method),
               method_width_, count);
    for (const std::string& cell : cells) fmt::print("{:>11}", cell);
    fmt::print("\n");
  }

  size_t target_width_ = 6;
  size_t method_width_ = 6;
};

}  // namespace

void print_evaluations(std::span<const MapEvaluation> maps, bool as_json) {
  Json reports;
  for (const MapEvaluation& map : maps) {
    if (as_json) {
      reports.push_back(map_json(map));
    } else {
      if (&map != maps.data()) fmt::print("\n");
      print_table(map);
    }
  }
  if (as_json) print_json(maps.size() == 1 ? reports[0] : Json{{"maps", reports}});
}

void print_manifest_evaluation(std::span<const MapEvaluation> maps, bool as_json) {
  const std::map<std::string, MethodSummary> summaries = summarise_by_method(maps);
  if (as_json) {
    Json report;
    for (const auto& [method, summary] : summaries)
      report["methods"][method] = summary_json(summary);
    for (const MapEvaluation& map : maps) {
      report["maps"].push_back({{"id", map.target}, {"method", map.method}});
      report["maps"].back().update(map_json(map));
    }
    return print_json(report);
  }
  const HeadlineTable table(maps);
  fmt::print("Precision by range and list; recall and F1 of the top L.\n\n");
  table.print_header("target", "L");
  for (const MapEvaluation& map : maps) {
    table.print_row(map.target, map.method, map.evaluation.length,
                    summarise_by_method({&map, 1}).at(map.method));
  }
  fmt::print("\n");
  table.print_header("", "maps");
  for (const auto& [method, summary] : summaries)
    table.print_row("mean", method, summary.maps, summary);
}

}  // namespace contactnet::app
