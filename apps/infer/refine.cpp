#include <fmt/format.h>

#include <memory>

#include <contactnet/core/files.hpp>
#include <contactnet/data/text_output.hpp>
#include <contactnet/models/inference/report.hpp>
#include "apps/infer/arguments.hpp"
#include "apps/infer/commands.hpp"

namespace contactnet::app {
namespace {

struct RefineArguments : Arguments {
  std::string format = "rr";
};

void refine_one(const RefineArguments& arguments, const Refiner& refiner) {
  const Target target =
      read_target(arguments.files, arguments.reading, refiner.context().observer());
  const NativeContacts truth = arguments.read_truth(query_of(target.alignment));
  const RefineResult result = refiner.refine(target);
  write_refined_map(result, arguments.output);
  if (!arguments.plot.empty()) {
    const PlotOptions options{.title = arguments.files.msa.filename().string(),
                              .native = truth.length > 0 ? &truth : nullptr};
    write_file(arguments.plot,
               plot_refinement(result.rough, result.refined, result.run.length, options));
  }
  if (arguments.common.json) return fmt::print("{}", to_json(result, arguments.output));
  fmt::print("{}: {}\n", printable(arguments.output.string()), result.run.evidence());
}

void refine(const RefineArguments& arguments) {
  if (arguments.manifest.empty()) {
    if (arguments.files.paths().empty() && arguments.files.sequence.empty())
      throw CLI::RequiredError("--msa, --sequence or --manifest");
    check_map_extension(arguments.output);
    arguments.check_outputs();
  }
  const Refiner refiner(arguments.load(ModelKind::rcmpm), arguments.common.context());
  if (arguments.manifest.empty()) return refine_one(arguments, refiner);
  arguments.conclude(
      refine_manifest(refiner, arguments.manifest_options(), "." + arguments.format));
}

}  // namespace

void add_refine_command(CLI::App& app) {
  const auto arguments = std::make_shared<RefineArguments>();
  CLI::App& command =
      *app.add_subcommand("refine", "Predict a map from an alignment, or improve a rough one");
  TargetFiles& files = arguments->files;
  const auto add_file = [&](const char* flag, auto& path, const char* help) {
    return command.add_option(flag, path, help)->type_name("FILE");
  };
  const std::vector<CLI::Option*> inputs{
      add_file("--msa", files.msa, "The alignment, or - for standard input"),
      add_file("--contacts", files.contacts, "The rough map (default: plmDCA's)")->expected(1),
      add_file("--pssm", files.pssm, "A PSI-BLAST profile (default: from the alignment)"),
      add_file("--ss", files.ss, "Predicted secondary structure (default: built in)"),
      add_file("--acc", files.acc, "Predicted accessibility (default: built in)")};
  command.add_option("-o,--output", arguments->output, "The refined map: .rr, .mat, .npy or .tsv")
      ->type_name("PATH")
      ->required();
  arguments->add_to(command, inputs);
  command.add_option("--format", arguments->format, "The format of each map (default: rr)")
      ->check(CLI::IsMember({"rr", "mat", "npy"}))
      ->group("Many targets")
      ->needs("--manifest");
  command.footer(
      "Examples:\n"
      "  infer refine --msa x.a3m -o x.rr\n"
      "  infer refine --msa x.a3m --contacts ccmpred.mat -o x.rr --plot x.svg\n"
      "  infer refine --manifest targets.tsv -o refined");
  command.callback([arguments] { refine(*arguments); });
}

}  // namespace contactnet::app
