#include <contactnet/data/target_evaluation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/format_table.hpp>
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
  for (const std::string_view extension :
       {".gz", ".rr", ".mat", ".npy", ".npz", ".tsv", ".csv", ".txt"}) {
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
  MethodSummary summary{std::ssize(evaluations), means(&Accuracy::precision),
                        means(&Accuracy::recall), means(&Accuracy::f1)};
  summary.strength_correlation = mean_where_defined(
      evaluations, [](const Evaluation& one) { return one.strength_correlation; });
  summary.candidate_recall = mean_where_defined(
      evaluations, [](const Evaluation& one) { return one.candidates.accuracy.recall(); });
  summary.candidate_f1 = mean_where_defined(
      evaluations, [](const Evaluation& one) { return one.candidates.accuracy.f1(); });
  for (size_t list = 0; list < inter_lists.size(); ++list) {
    summary.inter_precision[list] = mean_where_defined(evaluations, [&](const Evaluation& one) {
      return one.inter ? (*one.inter)[list].precision() : NAN;
    });
  }
  return summary;
}

ContactMap read_for_comparison(const std::filesystem::path& file, const MapOptions& options) {
  ContactMap map = read_contact_map(file, options);
  if (options.query.length == 0) drop_unnamed_start(map, file.string(), options.observer);
  return map;
}

}  // namespace

Comparison read_comparison(const std::filesystem::path& map, const std::filesystem::path& native,
                           const MapOptions& options, const std::string& native_chain) {
  if (native.empty()) return {read_contact_map(map, options)};
  Comparison comparison{read_for_comparison(map, options)};
  comparison.native = read_native(native, comparison.map, {native_chain, options.observer});
  return comparison;
}

std::filesystem::path map_in_folder(const std::filesystem::path& folder, const std::string& id) {
  std::vector<std::filesystem::path> found;
  for (const Format& format : formats()) {
    const std::filesystem::path file = folder / (id + std::string(format.extensions));
    if (format.write_map != nullptr && !format.takes_candidates && std::filesystem::exists(file))
      found.push_back(file);
  }
  if (found.empty())
    throw InputError((folder / id).string() + ".rr",
                     "there is no such map, in this format or another");
  // A list has letters to check, and is what a run writes by default.
  const auto list = std::ranges::find(found, folder / (id + ".rr"));
  return list == found.end() ? found[0] : *list;
}

std::vector<MapEvaluation> evaluate_target(const ManifestRow& target,
                                           const AlignmentOptions& alignment_options,
                                           MapOptions map_options, const PairSelection& selection) {
  std::vector<MapEvaluation> results;
  if (target.contacts.empty()) return results;
  if (!target.msa.empty() || !target.sequence.empty()) {
    map_options.query = query_of(alignment_of(target, alignment_options));
  }
  const std::string truth = read_input(target.native);
  NativeContacts native;
  std::string placed_on;
  for (const std::filesystem::path& file : target.contacts) {
    const ContactMap map = read_for_comparison(file, map_options);
    if (map.sequence.empty() || map.sequence != placed_on || map.chains != native.chains) {
      native =
          parse_native(truth, target.native.string(), map, {target.chain, map_options.observer});
      placed_on = map.sequence;
    }
    results.push_back({target.id, file, method_of(file, target.id), native.mapping,
                       evaluate(map, native, selection)});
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
