#include <contactnet/models/inference/report.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include <contactnet/data/text_output.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json pairs_json(const std::vector<Contact>& pairs) {
  Json list = Json::array();
  for (const auto& [i, j, score] : pairs) list.push_back({i + 1, j + 1, shortest(score)});
  return list;
}

Json run_json(const RunSummary& run) {
  const std::string caution = run.caution();
  return {{"length", run.length},
          {"depth", or_null(run.depth)},
          {"neff", or_null(run.neff)},
          {"caution", caution.empty() ? Json() : Json(caution)},
          {"device", run.device},
          {"estimated_bytes", run.estimated_bytes},
          {"seconds", {{"features", run.feature_seconds}, {"network", run.network_seconds}}}};
}

// File names need not be UTF-8.
std::string line_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string two_decimals(std::optional<double> value) {
  return value ? fmt::format("{:.2f}", *value) : "-";
}

std::string first_few(std::string_view label, const std::vector<Contact>& pairs) {
  constexpr size_t shown = 4;
  if (pairs.empty()) return "";
  std::string line = fmt::format("  {:<5}{:<14}", pairs.size(), label);
  for (size_t k = 0; k < std::min(shown, pairs.size()); ++k) {
    line += fmt::format(" {}-{} ({:.2f})", pairs[k].i + 1, pairs[k].j + 1, pairs[k].score);
  }
  return line + (pairs.size() > shown ? " ...\n" : "\n");
}

std::string notable_pairs(const MapScore& map) {
  std::vector<Contact> pairs = map.contacts;
  std::ranges::stable_sort(pairs, std::greater(), &Contact::score);
  const auto first_doubtful = std::ranges::find_if_not(pairs, is_accepted);
  return first_few("likely right", {pairs.begin(), first_doubtful}) +
         first_few("likely wrong", {pairs.rbegin(), std::reverse_iterator(first_doubtful)}) +
         first_few("likely missed", map.missed);
}

}  // namespace

std::string to_json(const ScoreResult& result, const std::vector<fs::path>& files) {
  Json maps = Json::array();
  for (const MapScore& map : result.maps) {
    maps.push_back({{"file", files.at(maps.size()).string()},
                    {"pairs", map.contacts.size()},
                    {"score", map.score},
                    {"expected_precision", map.expected_precision},
                    {"expected_recall", or_null(map.expected_recall)},
                    {"expected_f1", or_null(map.expected_f1)},
                    {"contacts", pairs_json(map.contacts)},
                    {"missed", map.expected_recall ? pairs_json(map.missed) : Json()}});
  }
  Json report = run_json(result.run);
  report["maps"] = std::move(maps);
  return line_of(report);
}

std::string to_json(const RefineResult& result, const fs::path& output) {
  Json report = run_json(result.run);
  report["output"] = output.string();
  return line_of(report);
}

std::string to_json(const ManifestSummary& summary) {
  return line_of({{"done", summary.done},
                  {"skipped", summary.skipped},
                  {"failed", summary.failed},
                  {"summary", summary.table.string()}});
}

std::vector<size_t> ranking(const ScoreResult& result) {
  std::vector<size_t> order(result.maps.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t k) { return result.maps[k].expected_precision; });
  return order;
}

std::string to_table(const ScoreResult& result, const std::vector<fs::path>& files) {
  constexpr std::string_view row = "{:>4}  {:>5}  {:>5}  {:>9}  {:>6}  {:>4}  {}\n";
  std::string text = result.run.evidence() + "\n\n";
  text += fmt::format("{:20}{:-^23}\n", "", " expected ");
  text += fmt::format(row, "rank", "pairs", "score", "precision", "recall", "F1", "map");
  const std::vector<size_t> order = ranking(result);
  for (size_t rank = 0; rank < order.size(); ++rank) {
    const MapScore& map = result.maps[order[rank]];
    text += fmt::format(row, rank + 1, map.contacts.size(), two_decimals(map.score),
                        two_decimals(map.expected_precision), two_decimals(map.expected_recall),
                        two_decimals(map.expected_f1), printable(files.at(order[rank]).string()));
  }
  return text + fmt::format("\nPairs of {}, with their confidence:\n{}",
                            printable(files.at(order.at(0)).string()),
                            notable_pairs(result.maps[order[0]]));
}

std::string to_pair_list(const ScoreResult& result, const std::vector<fs::path>& files) {
  std::string text = "map\ti\tj\tconfidence\tverdict\n";
  for (size_t k = 0; k < result.maps.size(); ++k) {
    const std::string file = table_cell(files.at(k).string());
    const auto add = [&](const Contact& pair, std::string_view verdict) {
      text +=
          fmt::format("{}\t{}\t{}\t{}\t{}\n", file, pair.i + 1, pair.j + 1, pair.score, verdict);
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
