#include <fmt/format.h>

#include <memory>

#include <contactnet/core/files.hpp>
#include <contactnet/models/inference/report.hpp>
#include "apps/common/reading_flags.hpp"
#include "apps/infer/arguments.hpp"
#include "apps/infer/commands.hpp"

namespace contactnet::app {
namespace {

struct ScoreArguments : Arguments {
  std::filesystem::path precision;
  std::string target;
  std::string format;
  PairSelection selection;

  std::string name_of(size_t map) const {
    return target.empty() ? files.contacts[map].stem().string() : target;
  }

  /// Whether -o asks for the candidates as a map, scored by confidence, in place of a report.
  bool writes_map() const {
    const std::filesystem::path extension = output.extension();
    return format.empty() && (extension == ".rr" || extension == ".mat" || extension == ".npy");
  }
};

std::string report(const ScoreArguments& arguments, const ScoreResult& result) {
  const auto& files = arguments.files.contacts;
  const std::filesystem::path implied =
      arguments.format.empty() ? arguments.output.extension() : "";
  if (arguments.common.json || implied == ".json") return to_json(result, files);
  if (arguments.format == "pairs" || implied == ".tsv") return to_pair_list(result, files);
  if (arguments.format != "rrqnet") return to_table(result, files);
  std::string text;
  for (size_t k = 0; k < files.size(); ++k) {
    text += to_rrqnet_layout(result.maps[k], arguments.name_of(k));
  }
  return text;
}

void write_results(const ScoreArguments& arguments, const ScoreResult& result, const Query& query,
                   const NativeContacts& truth) {
  if (!arguments.plot.empty()) {
    const size_t best = ranking(result).front();
    const MapScore& map = result.maps[best];
    const PlotOptions options{.title = fmt::format("{}: expected precision {:.2f}",
                                                   arguments.name_of(best), map.expected_precision),
                              .native = truth.length > 0 ? &truth : nullptr};
    write_file(arguments.plot, plot_contacts(query.length, map.contacts, options));
  }
  if (arguments.writes_map()) {
    write_contact_map({query.length, query.sequence, result.maps[0].contacts}, arguments.output);
  } else if (!arguments.output.empty()) {
    return write_file(arguments.output, report(arguments, result));
  }
  fmt::print("{}", report(arguments, result));
}

void score_alignment(const ScoreArguments& arguments, const Scorer& scorer) {
  const Target target =
      read_target(arguments.files, arguments.reading, scorer.context().observer());
  const Query query = query_of(target.alignment);
  const NativeContacts truth = arguments.read_truth(query);
  write_results(arguments, scorer.score(target, arguments.selection), query, truth);
}

void score_precision(const ScoreArguments& arguments, const Scorer& scorer) {
  Tensor precision = scorer.read_precision(arguments.precision);
  const std::vector<ContactMap> maps =
      read_maps(arguments.files.contacts, Query::of_length(precision.dim(1)),
                arguments.reading.maps, scorer.context().observer());
  const Query query{maps[0].sequence, precision.dim(1)};
  const NativeContacts truth = arguments.read_truth(query);
  write_results(arguments, scorer.score(std::move(precision), maps, arguments.selection), query,
                truth);
}

void score(const ScoreArguments& arguments) {
  if (arguments.manifest.empty()) {
    if (arguments.files.contacts.empty()) throw CLI::RequiredError("--contacts");
    if (arguments.writes_map() && arguments.files.contacts.size() > 1) {
      throw InputError(arguments.output.string(), "can hold one map only; use .tsv or .json");
    }
    arguments.check_outputs(arguments.precision);
  }
  const Scorer scorer(arguments.load(ModelKind::rrqnet), arguments.common.context());
  if (!arguments.manifest.empty()) {
    return arguments.conclude(
        score_manifest(scorer, arguments.manifest_options(), arguments.selection));
  }
  if (arguments.precision.empty()) return score_alignment(arguments, scorer);
  score_precision(arguments, scorer);
}

}  // namespace

void add_score_command(CLI::App& app) {
  const auto arguments = std::make_shared<ScoreArguments>();
  CLI::App& command =
      *app.add_subcommand("score", "Estimate how much of each map is right, and which pairs");
  CLI::Option* msa =
      command.add_option("--msa", arguments->files.msa, "The alignment, or - for standard input")
          ->type_name("FILE");
  CLI::Option* contacts =
      command.add_option("-r,--contacts", arguments->files.contacts, "One map of it, or several")
          ->type_name("FILE");
  CLI::Option* precision = command
                               .add_option("-p,--precision", arguments->precision,
                                           "A 441 x L x L precision matrix, in place of --msa")
                               ->type_name("FILE.npy")
                               ->excludes(msa);
  CLI::Option* target =
      command
          .add_option("-t,--target", arguments->target, "A name for pictures and --format rrqnet")
          ->type_name("NAME");
  add_selection_flags(command, arguments->selection, "L; all of a structure's");
  CLI::Option* format =
      command
          .add_option("--format", arguments->format,
                      "A ranked table (default), every pair, or the published rrQNet tool's layout")
          ->check(CLI::IsMember({"table", "pairs", "rrqnet"}));
  command
      .add_option("-o,--output", arguments->output,
                  "A file for the report: .json, .tsv (pairs) or text. "
                  ".rr, .mat or .npy get the candidates scored by confidence")
      ->type_name("PATH");
  arguments->add_to(command, {msa, contacts, precision, target, format});
  format->excludes("--json");
  command.footer(
      "Examples:\n"
      "  infer score --msa x.a3m --contacts ccmpred.mat psicov.rr --plot best.svg\n"
      "  infer score -p x.npy -r x.rr -m keras_folder -t x --format rrqnet\n"
      "  infer score --manifest targets.tsv -o scores --shard 1/4");
  command.callback([arguments] { score(*arguments); });
}

}  // namespace contactnet::app
