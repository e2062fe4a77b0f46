#include <memory>
#include <utility>

#include "apps/common/reading_flags.hpp"
#include "apps/infer/commands.hpp"
#include "apps/infer/score_output.hpp"

namespace contactnet::app {
namespace {

void score_one(const ScoreArguments& arguments, const Scorer& scorer) {
  const Observer& observer = scorer.context().observer();
  Target target;
  Tensor precision;
  if (arguments.precision.empty()) {
    target = read_target(arguments.files, arguments.reading, observer);
  } else {
    precision = scorer.read_precision(arguments.precision);
    target.maps = read_maps(arguments.files.contacts, Query::of_length(precision.dim(1)),
                            arguments.reading.maps, observer);
  }
  const NativeContacts truth =
      arguments.read_truth(precision ? query_of(target.maps[0]) : query_of(target.alignment));
  ScoreResult result = precision
                           ? scorer.score(std::move(precision), target.maps, arguments.selection)
                           : scorer.score(target, arguments.selection);
  if (truth.length > 0) add_truth(result, target.maps, truth, arguments.selection);
  write_scores(arguments, result, target, truth);
}

void score(const ScoreArguments& arguments) {
  if (arguments.manifest.empty()) {
    if (arguments.files.contacts.empty()) throw CLI::RequiredError("--contacts");
    check_score_output(arguments);
    arguments.check_outputs({arguments.precision});
  }
  const Scorer scorer(arguments.load(ModelKind::rrqnet), arguments.common.context());
  if (arguments.manifest.empty()) return score_one(arguments, scorer);
  arguments.conclude(score_manifest(scorer, arguments.manifest_options(), arguments.selection));
}

}  // namespace

void add_score_command(CLI::App& app) {
  const auto arguments = std::make_shared<ScoreArguments>();
  CLI::App& command =
      *app.add_subcommand("score", "Estimate how much of each map is right, and which pairs");
  CLI::Option* msa =
      command.add_option("--msa", arguments->files.msa, "The alignment, or - for standard input")
          ->type_name("FILE");
  CLI::Option* contacts = command
                              .add_option("-r,--contacts", arguments->files.contacts,
                                          "Maps or models: one, or several to rank")
                              ->type_name("FILE");
  CLI::Option* precision = command
                               .add_option("-p,--precision", arguments->precision,
                                           "A 441 x L x L precision matrix, in place of --msa")
                               ->type_name("FILE.npy")
                               ->excludes(msa);
  CLI::Option* target =
      command.add_option("-t,--target", arguments->target, "A name for pictures and headers")
          ->type_name("NAME");
  CLI::Option* author =
      command.add_option("--author", arguments->author, "The AUTHOR of a CASP file")
          ->type_name("CODE");
  add_selection_flags(command, arguments->selection, "L; all of a structure's");
  CLI::Option* format = command
                            .add_option("--format", arguments->format,
                                        "A ranked table (default), every pair, the published "
                                        "rrQNet tool's layout, or a submission")
                            ->check(CLI::IsMember({"table", "pairs", "rrqnet", "casp"}));
  command
      .add_option(
          "-o,--output", arguments->output,
          "The report: .json, .tsv (pairs) or text. The candidates, scored by confidence: .rr or "
          "any map's format. The best model, with its figures as B-factors: .pdb or .cif")
      ->type_name("PATH");
  arguments->add_to(command, {msa, contacts, precision, target, author, format});
  format->excludes("--json");
  command.footer(
      "Examples:\n"
      "  infer score --msa x.a3m --contacts ccmpred.mat psicov.rr --plot best.svg\n"
      "  infer score --contacts ranked_*.cif --plot models.svg -o best.cif\n"
      "  infer score -p x.npy -r x.rr -m keras_folder -t x --format rrqnet\n"
      "  infer score --manifest targets.tsv -o scores --shard 1/4");
  command.callback([arguments] { score(*arguments); });
}

}  // namespace contactnet::app
