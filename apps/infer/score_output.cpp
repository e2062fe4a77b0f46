#include "apps/infer/score_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/core/files.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/model_output.hpp>
#include <contactnet/data/text_output.hpp>
#include <contactnet/models/inference/report.hpp>
#include "apps/common/output.hpp"

namespace contactnet::app {
namespace {

/// What -o gets.
enum class Content { report, json, pairs, candidates, model };

Content content_of(const ScoreArguments& arguments) {
  const std::string extension = extension_of(arguments.output);
  if (arguments.format == "casp") return Content::candidates;
  if (!arguments.format.empty()) return Content::report;
  if (extension == ".json") return Content::json;
  if (extension == ".tsv") return Content::pairs;
  if (names_structure_format(arguments.output)) return Content::model;
  return names_map_format(arguments.output) ? Content::candidates : Content::report;
}

MapOutput writing_of(const ScoreArguments& arguments) {
  // The candidates have been chosen already.
  return {{ListSize::all(), 1}, arguments.format, arguments.target, arguments.author};
}

std::string name_of(const ScoreArguments& arguments, size_t map) {
  return arguments.target.empty() ? arguments.files.contacts[map].stem().string()
                                  : arguments.target;
}

std::string report(const ScoreArguments& arguments, const ScoreResult& result) {
  const auto& files = arguments.files.contacts;
  if (arguments.common.json) return to_json(result, files);
  if (arguments.format == "pairs") return to_pair_list(result, files);
  if (arguments.format != "rrqnet") return to_table(result, files);
  std::string text;
  for (size_t k = 0; k < files.size(); ++k)
    text += to_rrqnet_layout(result.maps[k], name_of(arguments, k));
  return text;
}

std::vector<ResidueFigures> figures_by_rank(const ScoreArguments& arguments,
                                            const ScoreResult& result, const Target& target) {
  constexpr size_t most_panels = 20;
  std::vector<ResidueFigures> panels;
  for (const size_t k : ranking(result)) {
    if (panels.size() == most_panels) break;
    const MapScore& map = result.maps[k];
    panels.push_back(
        {fmt::format("{}. {}: expected F1 {:.2f}{}", panels.size() + 1,
                     arguments.files.contacts[k].string(), map.expected_f1.value_or(0),
                     map.truth ? fmt::format(", true {:.2f}", map.truth->accuracy.f1()) : ""),
         filled_residue_f1(map), plddt_of(target.maps[k]),
         map.truth ? map.truth->residue_f1 : std::vector<double>()});
  }
  return panels;
}

std::string draw(const ScoreArguments& arguments, const ScoreResult& result, const Target& target,
                 const NativeContacts& truth) {
  const size_t best = ranking(result).front();
  const MapScore& map = result.maps[best];
  PlotOptions options{.native = truth.length > 0 ? &truth : nullptr,
                      .chains = result.query.chains,
                      .coverage = coverage_of(target.alignment),
                      .region = arguments.selection.region};
  if (truth.distances.empty() && !map.residues.empty()) {
    options.secondary_structure =
        secondary_structure_of(target.maps[best].distances, result.run.length);
  } else if (truth.distances.empty() && result.secondary_structure) {
    options.secondary_structure = secondary_structure_of(result.secondary_structure);
  }
  const auto is_model = [](const MapScore& one) {
    return !one.residues.empty() && one.expected_f1;
  };
  if (std::ranges::all_of(result.maps, is_model)) {
    options.title = arguments.target.empty() ? "Models along the chain" : arguments.target;
    options.score_name = "expected F1 of a residue's contacts";
    return plot_residues(figures_by_rank(arguments, result, target), options);
  }
  options.title = fmt::format("{}: expected precision {:.2f}", name_of(arguments, best),
                              map.expected_precision);
  return plot_contacts(result.run.length, map.contacts, options);
}

void write_best_model(const ScoreArguments& arguments, const ScoreResult& result,
                      const Target& target) {
  const size_t best = ranking(result).front();
  const std::filesystem::path& file = arguments.files.contacts[best];
  if (!result.maps[best].expected_f1) {
    throw InputError(arguments.output.string(),
                     "these weights give no figure for each residue; the shipped ones do");
  }
  std::vector<double> figures = filled_residue_f1(result.maps[best]);
  for (double& figure : figures) figure *= 100;
  write_b_factors(file, target.maps[best], figures, arguments.output);
  if (result.maps.size() == 1) return;
  arguments.common.observer().note(
      printable(arguments.output.string() + " holds the best model, " + file.string()));
}

}  // namespace

void check_score_output(const ScoreArguments& arguments) {
  const std::filesystem::path& output = arguments.output;
  const Content content = content_of(arguments);
  if (content == Content::candidates) {
    if (output.empty()) throw CLI::RequiredError("With --format casp, -o");
    if (arguments.files.contacts.size() > 1)
      throw InputError(output.string(), "can hold one map only; use .tsv or .json");
    check_map_output(output, writing_of(arguments));
  } else if (content == Content::report && arguments.format.empty()) {
    refuse_other_formats(output, {".txt", ".json", ".tsv", ".pdb", ".cif", "or a map's ending"});
  } else if (content == Content::report) {
    refuse_other_formats(output, {arguments.format == "pairs"    ? ".tsv"
                                  : arguments.format == "rrqnet" ? ".rr"
                                                                 : ".txt"});
  }
  check_json_has_room(arguments.common.json, arguments.plot);
}

void write_scores(const ScoreArguments& arguments, const ScoreResult& result, const Target& target,
                  const NativeContacts& truth) {
  const std::filesystem::path& output = arguments.output;
  const Content content = content_of(arguments);
  if (content == Content::model) write_best_model(arguments, result, target);
  if (!arguments.plot.empty()) write_file(arguments.plot, draw(arguments, result, target, truth));
  if (content == Content::json)
    return write_file(output, to_json(result, arguments.files.contacts));
  if (content == Content::report && !output.empty())
    return write_file(output, report(arguments, result));
  if (content == Content::pairs) {
    write_file(output, to_pair_list(result, arguments.files.contacts));
    if (!arguments.common.json) return;
  }
  if (content == Content::candidates) {
    write_map({.length = result.run.length,
               .sequence = result.query.sequence,
               .contacts = result.maps[0].contacts,
               .residues = result.maps[0].residues,
               .chains = result.query.chains},
              output, writing_of(arguments));
  }
  arguments.print(report(arguments, result));
}

}  // namespace contactnet::app
