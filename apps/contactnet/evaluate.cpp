#include <fmt/format.h>

#include <memory>

#include <contactnet/data/evaluation_report.hpp>
#include "apps/common/reading_flags.hpp"
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/inputs.hpp"

namespace contactnet::app {
namespace {

struct Arguments {
  MapInputs inputs;
  std::vector<std::string> contacts;
  std::string native;
  std::string chain;
  std::string manifest;
  std::string maps_folder;
  PairSelection selection;
};

void evaluate_files(const Arguments& arguments) {
  if (arguments.contacts.empty()) throw InputError("give --contacts and --native, or --manifest");
  const ManifestRow target{.native = arguments.native,
                           .contacts = {arguments.contacts.begin(), arguments.contacts.end()},
                           .chain = arguments.chain};
  const std::vector<MapEvaluation> results =
      evaluate_target(target, {}, arguments.inputs.map_options(), arguments.selection);
  fmt::print("{}", arguments.inputs.common.json ? to_json(results) : to_table(results));
}

void evaluate_manifest(const Arguments& arguments) {
  std::vector<ManifestRow> targets = read_manifest(arguments.manifest, {"native"});
  const MapOptions options = arguments.inputs.map_options();
  std::vector<MapEvaluation> results;
  int64_t done = 0;
  int64_t failed = 0;
  for (ManifestRow& target : targets) {
    options.observer.report({"evaluating", done++, std::ssize(targets)});
    try {
      if (!arguments.maps_folder.empty())
        target.contacts = {map_in_folder(arguments.maps_folder, target.id)};
      std::ranges::move(evaluate_target(target, arguments.inputs.alignment_options(), options,
                                        arguments.selection),
                        std::back_inserter(results));
    } catch (const InputError& error) {
      options.observer.warn(fmt::format("{} is left out: {}", target.id, error.what()));
      ++failed;
    }
  }
  if (results.empty())
    throw InputError(arguments.manifest, "no target has a map that can be evaluated");
  fmt::print("{}",
             arguments.inputs.common.json ? to_method_json(results) : to_method_table(results));
  if (failed > 0) {
    throw InputError(arguments.manifest,
                     fmt::format("{} of {} targets failed", failed, targets.size()));
  }
}

}  // namespace

void add_evaluate_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("evaluate", "Judge maps against a known structure, as CASP does");
  CLI::Option* const contacts =
      command.add_option("--contacts", arguments->contacts, "The maps")->type_name("MAP");
  CLI::Option* const native = command
                                  .add_option("--native", arguments->native,
                                              "A PDB or mmCIF file, or a list of true contacts")
                                  ->type_name("FILE");
  contacts->needs(native);
  command
      .add_option("--chain", arguments->chain,
                  "The native's chain, or two (default: the best match)")
      ->type_name("A|A,B");
  CLI::Option* const manifest = command
                                    .add_option("--manifest", arguments->manifest,
                                                "A table of targets: id, native, contacts, msa")
                                    ->type_name("FILE");
  command
      .add_option("--maps", arguments->maps_folder,
                  "Judge the maps that infer refine --manifest wrote there")
      ->type_name("DIR")
      ->needs(manifest);
  add_selection_flags(command, arguments->selection, "L; all of a complete map");
  arguments->inputs.add_to(command);
  manifest->excludes("--contacts", "--native", "--chain", "--msa", "--sequence");
  command.footer(
      "Examples:\n"
      "  contactnet evaluate --contacts ras.rr --native 5p21.cif --msa ras.a3m\n"
      "  contactnet evaluate --manifest targets.tsv --json");
  command.callback([arguments] {
    arguments->manifest.empty() ? evaluate_files(*arguments) : evaluate_manifest(*arguments);
  });
}

}  // namespace contactnet::app
