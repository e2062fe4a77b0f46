#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include <contactnet/core/files.hpp>
#include <contactnet/models/inference/report.hpp>
#include <contactnet/models/results/outputs.hpp>
#include "apps/common/output.hpp"
#include "apps/common/reading_flags.hpp"
#include "apps/infer/arguments.hpp"
#include "apps/infer/commands.hpp"

namespace contactnet::app {
namespace {

namespace fs = std::filesystem;

struct RefineArguments : Arguments {
  MapOutput writing;
  fs::path distances;
  bool score = false;
  fs::path scoring_model;

  /// What the report calls the result.
  const fs::path& name() const { return output.empty() ? distances : output; }
};

void check_outputs(const RefineArguments& arguments) {
  if (arguments.name().empty()) throw CLI::RequiredError("--output");
  if (!arguments.output.empty()) check_map_output(arguments.output, arguments.writing);
  const fs::path& distances = arguments.distances;
  if (!distances.empty()) check_distogram_path(distances);
  for (const fs::path& file : {arguments.output, arguments.plot, distances})
    check_json_has_room(arguments.common.json, file);
  arguments.check_outputs({arguments.scoring_model}, distances);
}

std::string draw(const RefineArguments& arguments, const Target& target, const RefineResult& result,
                 const NativeContacts& truth) {
  const fs::path& named = arguments.files.msa.empty() ? arguments.name() : arguments.files.msa;
  return plot_refined(result, arguments.writing.selection,
                      {.title = named.filename(),
                       .native = truth.length > 0 ? &truth : nullptr,
                       .coverage = coverage_of(target.alignment)});
}

/// With --score, the refined map and the user's own are judged on the evidence already in hand.
std::string report(const RefineArguments& arguments, const RefineResult& result,
                   const NativeContacts& truth, Evidence& evidence,
                   const std::optional<Scorer>& scorer) {
  const PairSelection& selection = arguments.writing.selection;
  Json json = Json::parse(to_json(result, arguments.name()));
  std::string text = printable(arguments.name().string()) + ": ";
  if (scorer) {
    std::vector<ContactMap> maps{result.refined};
    std::vector<fs::path> names{arguments.name()};
    for (const fs::path& rough : arguments.files.contacts) {
      maps.push_back(result.rough);
      names.push_back(rough);
    }
    ScoreResult scores = scorer->score(evidence, maps, selection);
    if (truth.length > 0) add_truth(scores, maps, truth, selection);
    json["maps"] = Json::parse(to_json(scores, names))["maps"];
    text += to_table(scores, names);
  } else {
    text += result.run.evidence() + '\n';
  }
  if (truth.length > 0) {
    const Accuracy found = judge_map(result.refined, truth, selection).accuracy;
    json.update({{"true_precision", found.precision()},
                 {"true_recall", found.recall()},
                 {"true_f1", found.f1()}});
    if (!scorer) {
      text += fmt::format(
          "The top {:.0f} pairs against the native: precision {:.2f}, recall {:.2f}, F1 {:.2f}\n",
          found.pairs, found.precision(), found.recall(), found.f1());
    }
  }
  return arguments.common.json ? json.dump() + '\n' : text;
}

void refine_one(const RefineArguments& arguments, const Refiner& refiner,
                const std::optional<Scorer>& scorer) {
  const Target target =
      read_target(arguments.files, arguments.reading, refiner.context().observer());
  const Query query = query_of(target.alignment);
  const NativeContacts truth = arguments.read_truth(query);
  if (const auto& region = arguments.writing.selection.region) {
    // Throws now, before the work, for a region past the end.
    region->positions(query.length, query.chains);
  }
  Evidence evidence(target.alignment, target.language_model);
  const RefineResult result = refiner.refine(
      evidence, hints_of(target),
      arguments.distances.empty() ? Prediction::contacts : Prediction::distances_too);
  // The scorer has memory of its own.
  if (scorer) refiner.context().memory().trim();
  if (!arguments.output.empty()) write_refined_map(result, arguments.output, arguments.writing);
  if (!arguments.distances.empty()) write_distogram(result.distances, arguments.distances);
  if (!arguments.plot.empty()) write_file(arguments.plot, draw(arguments, target, result, truth));
  arguments.print(report(arguments, result, truth, evidence, scorer), arguments.distances);
}

void refine(const RefineArguments& arguments) {
  if (arguments.manifest.empty()) {
    if (arguments.files.paths().empty() && arguments.files.sequence.empty()) {
      throw CLI::RequiredError("--msa, --sequence or --manifest");
    }
    check_outputs(arguments);
  }
  const Refiner refiner(arguments.load(ModelKind::rcmpm), arguments.common.context());
  std::optional<Scorer> scorer;
  if (arguments.score) {
    scorer.emplace(arguments.scoring_model.empty() ? shipped_model(ModelKind::rrqnet)
                                                   : load_model(arguments.scoring_model),
                   arguments.common.context());
  }
  if (arguments.manifest.empty()) return refine_one(arguments, refiner, scorer);
  arguments.conclude(refine_manifest(refiner, arguments.manifest_options(), arguments.writing,
                                     scorer ? &*scorer : nullptr));
}

}  // namespace

void add_refine_command(CLI::App& app) {
  const auto arguments = std::make_shared<RefineArguments>();
  CLI::App& command = *app.add_subcommand(
      "refine", "Predict a map from an alignment or a sequence, or improve one");
  TargetFiles& files = arguments->files;
  const auto add_file = [&](const char* flag, auto& path, const char* help) {
    return command.add_option(flag, path, help)->type_name("FILE");
  };
  std::vector<CLI::Option*> inputs{
      add_file("--msa", files.msa, "The alignment, or - for standard input"),
      add_file("--contacts", files.contacts, "The rough map (default: the evidence's own)")
          ->expected(1),
      add_file("--pssm", files.pssm, "A PSI-BLAST profile (default: from the alignment)"),
      add_file("--ss", files.ss, "Predicted secondary structure (default: built in)"),
      add_file("--acc", files.acc, "Predicted accessibility (default: built in)")};
  command
      .add_option("-o,--output", arguments->output,
                  "The refined map: .rr, .mat, .npy, .tsv, .csv, .pml, .cxc, .cst or .tbl")
      ->type_name("PATH");
  CLI::Option* const score = command.add_flag("--score", arguments->score,
                                              "Also estimate how much of the result is right");
  add_file("--scoring-model", arguments->scoring_model,
           "For --score: an rrQNet other than the shipped one")
      ->needs(score);
  inputs.push_back(command
                       .add_option("--distances", arguments->distances,
                                   "Also write distances, as trRosetta does")
                       ->type_name("OUT.npz"));
  add_map_output_flags(command, arguments->writing);
  arguments->add_to(command, inputs);
  command.footer(
      "Examples:\n"
      "  infer refine --msa x.a3m -o x.rr\n"
      "  infer refine --sequence x.fasta -o x.rr --score\n"
      "  infer refine --msa x.a3m --contacts ccmpred.mat -o x.rr --plot x.svg\n"
      "  infer refine --msa x.a3m --top L/2 -o x.cst --distances x.npz\n"
      "  infer refine --manifest targets.tsv -o refined");
  command.callback([arguments] { refine(*arguments); });
}

}  // namespace contactnet::app
