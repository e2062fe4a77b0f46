#include "apps/infer/score_output.hpp"

#include <fmt/format.h>

#include <contactnet/core/files.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/model_output.hpp>
#include <contactnet/data/text_output.hpp>
#include <contactnet/models/inference/report.hpp>
#include <contactnet/models/results/outputs.hpp>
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

std::string draw(const ScoreArguments& arguments, const ScoreResult& result, const Target& target,
                 const NativeContacts& truth) {
  return plot_scores(result, target.maps, arguments.files.contacts,
                     {.title = arguments.target,
                      .native = truth.length > 0 ? &truth : nullptr,
                      .coverage = coverage_of(target.alignment),
                      .region = arguments.selection.region});
}

void write_best_model(const ScoreArguments& arguments, const ScoreResult& result,
                      const Target& target) {
  const size_t best = ranking(result).front();
  const std::filesystem::path& file = arguments.files.contacts[best];
  write_scored_model(result.maps[best], target.maps[best], file, arguments.output);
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
    write_map(scored_candidates(result.maps[0], result.query), output, writing_of(arguments));
  }
  arguments.print(report(arguments, result));
}

}  // namespace contactnet::app
