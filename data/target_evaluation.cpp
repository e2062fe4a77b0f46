#include <contactnet/data/target_evaluation.hpp>

#include <fmt/format.h>

#include <cmath>

#include <contactnet/data/statistics.hpp>

namespace contactnet {
namespace {

void drop_unnamed_start(ContactMap& map, const std::string& name, const Observer& observer) {
  // A few missing residues are more likely columns that the program left out.
  constexpr size_t fewest = 20;
  const size_t start = map.sequence.find_first_not_of('X');
  if (map.format != "plmc" && map.format != "EVcouplings") return;
  if (start < fewest || start == std::string::npos) return;
  map.sequence.erase(0, start);
  map.length = std::ssize(map.sequence);
  for (Contact& contact : map.contacts) {
    contact.i -= start;
    contact.j -= start;
  }
  std::erase_if(map.contacts, [](const Contact& contact) { return contact.i < 0; });
  observer.warn(fmt::format("{}: its numbers start at {}, which is taken as position 1 of {}", name,
                            start + 1, map.length));
}

std::string method_of(const std::filesystem::path& file, const std::string& id) {
  std::string name = file.filename().string();
  for (const std::string_view extension : {".gz", ".rr", ".mat", ".npy", ".npz", ".tsv", ".txt"}) {
    if (name.ends_with(extension)) name.resize(name.size() - extension.size());
  }
  const size_t end_of_id =
      name.starts_with(id) && !id.empty() ? name.find_first_of("._-", id.size()) : name.find('.');
  if (end_of_id != std::string::npos) return name.substr(end_of_id + 1);
  const std::string folder = file.parent_path().filename().string();
  return folder.empty() ? "maps" : folder;
}

template <typename Figure>
double mean_where_defined(const std::vector<const Evaluation*>& evaluations, Figure figure) {
  std::vector<double> values;
  for (const Evaluation* evaluation : evaluations) {
    if (const double value = figure(*evaluation); !std::isnan(value)) values.push_back(value);
  }
  return mean(values);
}

MethodSummary summarise(const std::vector<const Evaluation*>& evaluations) {
  const auto means = [&](double (Accuracy::*ratio)() const) {
    MethodSummary::Table table{};
    for (size_t row = 0; row < casp_ranges.size(); ++row) {
      for (size_t column = 0; column < casp_divisors.size(); ++column) {
        table[row][column] = mean_where_defined(
            evaluations, [&](const Evaluation& one) { return (one.table[row][column].*ratio)(); });
      }
    }
    return table;
  };
  return {std::ssize(evaluations), means(&Accuracy::precision), means(&Accuracy::recall),
          means(&Accuracy::f1), mean_where_defined(evaluations, [](const Evaluation& one) {
            return one.strength_correlation;
          })};
}

}  // namespace

Comparison read_comparison(const std::filesystem::path& map, const std::filesystem::path& native,
                           const MapOptions& options, const std::string& native_chain) {
  Comparison comparison{read_contact_map(map, options)};
  if (native.empty()) return comparison;
  if (options.query.length == 0) drop_unnamed_start(comparison.map, map.string(), options.observer);
  comparison.native = read_native(native, comparison.map, {native_chain, options.observer});
  return comparison;
}

std::vector<MapEvaluation> evaluate_target(const ManifestRow& target,
                                           const AlignmentOptions& alignment_options,
                                           MapOptions map_options) {
  std::vector<MapEvaluation> results;
  if (target.contacts.empty()) return results;
  if (!target.msa.empty() || !target.sequence.empty()) {
    map_options.query = query_of(alignment_of(target, alignment_options));
  }
  for (const std::filesystem::path& file : target.contacts) {
    const auto [map, native] = read_comparison(file, target.native, map_options, target.chain);
    results.push_back(
        {target.id, file, method_of(file, target.id), native.mapping, evaluate(map, native)});
  }
  return results;
}

std::map<std::string, MethodSummary> summarise_by_method(std::span<const MapEvaluation> maps) {
  std::map<std::string, std::vector<const Evaluation*>> groups;
  for (const MapEvaluation& map : maps) groups[map.method].push_back(&map.evaluation);
  std::map<std::string, MethodSummary> summaries;
  for (const auto& [method, evaluations] : groups) summaries[method] = summarise(evaluations);
  return summaries;
}

}  // namespace contactnet
