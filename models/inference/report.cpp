#include <contactnet/models/inference/report.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <contactnet/data/json_output.hpp>
#include <contactnet/data/text_output.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json pairs_json(const std::vector<Contact>& pairs, const ChainLayout& chains) {
  Json list = Json::array();
  for (const auto& [i, j, score] : pairs)
    list.push_back(
        Json::array({json_position(chains, i), json_position(chains, j), shortest(score)}));
  return list;
}

Json residues_json(const std::vector<double>& figures, const ChainLayout& chains) {
  Json list = Json::array();
  for (int64_t i = 0; i < std::ssize(figures); ++i) {
    if (!std::isnan(figures[i]))
      list.push_back(
          Json::array({json_position(chains, i), shortest(static_cast<float>(figures[i]))}));
  }
  return list;
}

/// As the map's own file has it, if that is a structure.
std::string own_label(const MapScore& map, int64_t position, const ChainLayout& chains) {
  if (map.residues.empty() || map.residues[position].label.empty()) return chains.label(position);
  return (chains.count() > 1 ? map.residues[position].chain : "") + map.residues[position].label;
}

/// A list of the best pairs leaves most contacts out everywhere, which says nothing of one stretch.
std::vector<Segment> reported_segments(const MapScore& map, const ChainLayout& chains) {
  return map.residues.empty() ? std::vector<Segment>() : suspect_segments(map, chains);
}

Json map_json(const MapScore& map, const fs::path& file, size_t rank, const ChainLayout& chains) {
  Json suspects = Json::array();
  for (const auto& [first, last, f1] : reported_segments(map, chains)) {
    suspects.push_back({{"first", own_label(map, first, chains)},
                        {"last", own_label(map, last, chains)},
                        {"expected_f1", f1}});
  }
  const auto if_all_pairs = [&](const Json& value) { return map.expected_f1 ? value : Json(); };
  Json report = {{"file", file.string()},
                 {"rank", rank},
                 {"pairs", map.pairs},
                 {"score", map.score},
                 {"expected_precision", map.expected_precision},
                 {"expected_recall", or_null(map.expected_recall)},
                 {"expected_f1", or_null(map.expected_f1)},
                 {"suspect_segments", if_all_pairs(suspects)},
                 {"residues", if_all_pairs(residues_json(map.residue_f1, chains))},
                 {"contacts", pairs_json(map.contacts, chains)},
                 {"missed", if_all_pairs(pairs_json(map.missed, chains))}};
  if (map.truth) {
    report["true_precision"] = map.truth->accuracy.precision();
    report["true_recall"] = map.truth->accuracy.recall();
    report["true_f1"] = map.truth->accuracy.f1();
    report["true_residues"] = residues_json(map.truth->residue_f1, chains);
  }
  return report;
}

Json run_json(const RunSummary& run) {
  const std::string caution = run.caution();
  return {{"length", run.length},
          {"depth", or_null(run.depth)},
          {"neff", or_null(run.neff)},
          {"chance_hits", run.chance_hits()},
          {"language_model", run.language_model.empty() ? Json() : Json(run.language_model)},
          {"caution", caution.empty() ? Json() : Json(caution)},
          {"device", run.device},
          {"estimated_bytes", run.estimated_bytes},
          {"seconds", {{"features", run.feature_seconds}, {"network", run.network_seconds}}}};
}

std::string two_decimals(std::optional<double> value) {
  return value && !std::isnan(*value) ? fmt::format("{:.2f}", *value) : "-";
}

std::string first_few(std::string_view label, const std::vector<std::string>& items,
                      size_t shown = 4) {
  if (items.empty()) return "";
  std::string line = fmt::format("  {:<5}{:<14}", items.size(), label);
  for (size_t k = 0; k < std::min(shown, items.size()); ++k) line += " " + printable(items[k]);
  return line + (items.size() > shown ? " ...\n" : "\n");
}

std::string notable_parts(const MapScore& map, const ChainLayout& chains) {
  const auto named = [&](int64_t first, int64_t second, double figure) {
    return fmt::format("{}-{} ({:.2f})", own_label(map, first, chains),
                       own_label(map, second, chains), figure);
  };
  std::vector<Contact> pairs = map.contacts;
  std::ranges::stable_sort(pairs, std::greater(), &Contact::score);
  std::vector<std::string> right, wrong, missed, suspects;
  for (const Contact& pair : pairs)
    (is_accepted(pair) ? right : wrong).push_back(named(pair.i, pair.j, pair.score));
  std::ranges::reverse(wrong);
  missed.reserve(map.missed.size());
  for (const auto& [i, j, score] : map.missed) missed.push_back(named(i, j, score));
  for (const auto& [first, last, f1] : reported_segments(map, chains))
    suspects.push_back(named(first, last, f1));
  return first_few("likely right", right) + first_few("likely wrong", wrong) +
         first_few("likely missed", missed) +
         (suspects.empty() ? ""
                           : "Its segments, with their expected F1:\n" +
                                 first_few("suspect", suspects, suspects.size()));
}

std::string table_row(std::string_view rank, std::string_view expected, std::string_view truth,
                      std::string_view rest) {
  return fmt::format("{:>4}  {}  {}{}\n", rank, expected, truth, rest);
}

std::string three_cells(std::string_view f1, std::string_view precision, std::string_view recall) {
  return fmt::format("{:>4}  {:>9}  {:>6}", f1, precision, recall);
}

}  // namespace

std::string to_json(const ScoreResult& result, const std::vector<fs::path>& files) {
  const std::vector<size_t> order = ranking(result);
  Json maps = Json::array();
  for (size_t k = 0; k < result.maps.size(); ++k) {
    const auto rank = static_cast<size_t>(std::ranges::find(order, k) - order.begin()) + 1;
    maps.push_back(map_json(result.maps[k], files.at(k), rank, result.query.chains));
  }
  Json close = Json::array();
  for (const size_t k : too_close_to_call(result)) close.push_back(files[k].string());
  Json report = run_json(result.run);
  report["too_close_to_call"] = std::move(close);
  report["maps"] = std::move(maps);
  return json_line(report);
}

std::string to_json(const RefineResult& result, const fs::path& output) {
  Json report = run_json(result.run);
  report["output"] = output.string();
  return json_line(report);
}

std::string to_json(const ManifestSummary& summary) {
  return json_line({{"done", summary.done},
                    {"skipped", summary.skipped},
                    {"failed", summary.failed},
                    {"summary", summary.table.string()}});
}

std::string to_table(const ScoreResult& result, const std::vector<fs::path>& files) {
  constexpr std::string_view rest = "{:>5}  {:>5}  {}";
  const std::vector<size_t> order = ranking(result);
  const MapScore& best = result.maps.at(order.at(0));
  const std::string names = three_cells("F1", "precision", "recall");
  std::string text = result.run.evidence() + "\n\n";
  text += fmt::format("{:6}{:-^23}{}\n", "", " expected ",
                      best.truth ? fmt::format("  {:-^23}", " true ") : "");
  text += table_row("rank", names, best.truth ? names + "  " : "",
                    fmt::format(rest, "pairs", "score", "map"));
  for (size_t rank = 0; rank < order.size(); ++rank) {
    const MapScore& map = result.maps[order[rank]];
    std::string truth;
    if (map.truth) {
      const Accuracy& found = map.truth->accuracy;
      truth = three_cells(two_decimals(found.f1()), two_decimals(found.precision()),
                          two_decimals(found.recall())) +
              "  ";
    }
    text +=
        table_row(std::to_string(rank + 1),
                  three_cells(two_decimals(map.expected_f1), two_decimals(map.expected_precision),
                              two_decimals(map.expected_recall)),
                  truth,
                  fmt::format(rest, map.pairs, two_decimals(map.score),
                              printable(files.at(order[rank]).string())));
  }
  if (const size_t close = too_close_to_call(result).size(); close > 0)
    text += fmt::format("\nThe first {} are too close to call.\n", close + 1);
  return text + fmt::format("\nPairs of {}, with their confidence:\n{}",
                            printable(files.at(order[0]).string()),
                            notable_parts(best, result.query.chains));
}

std::string to_pair_list(const ScoreResult& result, const std::vector<fs::path>& files) {
  const Query& query = result.query;
  const auto letter = [&](int i) {
    return i < std::ssize(query.sequence) ? query.sequence[i] : 'X';
  };
  std::string text = "map\ti\tj\tconfidence\tverdict\taa_i\taa_j\n";
  for (size_t k = 0; k < result.maps.size(); ++k) {
    const std::string file = table_cell(files.at(k).string());
    const auto add = [&](const Contact& pair, std::string_view verdict) {
      text += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", file, query.chains.label(pair.i),
                          query.chains.label(pair.j), pair.score, verdict, letter(pair.i),
                          letter(pair.j));
    };
    for (const Contact& pair : result.maps[k].contacts) {
      add(pair, is_accepted(pair) ? "right" : "wrong");
    }
    for (const Contact& pair : result.maps[k].missed) add(pair, "missed");
  }
  return text;
}

std::string to_rrqnet_layout(const MapScore& map, const std::string& target) {
  std::vector<Contact> pairs = map.contacts;
  std::ranges::sort(pairs, {}, [](const Contact& pair) { return std::pair(pair.i, pair.j); });
  // JSON spells numbers as Python does, with a point even in whole ones.
  std::string text = fmt::format("{}-score: {}\nThe score is based on the following contacts: \n\n",
                                 printable(target), Json(map.score).dump());
  for (const Contact& pair : pairs) {
    if (!is_accepted(pair)) continue;
    text += fmt::format("{} {} 0 8 {}\n", pair.i, pair.j, Json(shortest(pair.score)).dump());
  }
  return text;
}

}  // namespace contactnet
