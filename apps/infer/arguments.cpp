#include "apps/infer/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include <contactnet/core/files.hpp>
#include <contactnet/core/numbers.hpp>
#include <contactnet/models/inference/report.hpp>
#include "apps/common/output.hpp"
#include "apps/common/reading_flags.hpp"

namespace contactnet::app {
namespace {

Shard parse_shard(const std::string& text) {
  const size_t slash = text.find('/');
  const Shard shard{number_from<int64_t>(text.substr(0, slash)).value_or(0),
                    number_from<int64_t>(text.substr(slash + 1)).value_or(0)};
  if (slash == std::string::npos || shard.index < 1 || shard.index > shard.count) {
    throw CLI::ValidationError("--shard", "must be I/N with I from 1 to N, not " + text);
  }
  return shard;
}

}  // namespace

void Arguments::add_to(CLI::App& command, std::vector<CLI::Option*> single_target) {
  command
      .add_option("-m,--model", model,
                  "A model file or a Keras folder (default: the shipped weights)")
      ->type_name("PATH");
  CLI::Option* picture =
      command.add_option("--plot", plot, "Also draw the result")->type_name("OUT.svg");
  CLI::Option* structure =
      command
          .add_option("--native", native,
                      "The true structure, to judge and draw the result against")
          ->type_name("FILE");
  command.add_option("--chain", chain, "That structure's chain, or two (default: the best match)")
      ->type_name("A|A,B")
      ->needs(structure);

  CLI::Option* sequence = add_sequence_flag(command, files.sequence)->excludes("--msa");
  command
      .add_option("--language-model", reading.language_model,
                  "esm2, a name on the hub, a folder, or none (default: esm2 without --msa)")
      ->type_name("MODEL");

  const std::string group = "Many targets";
  CLI::Option* table =
      command.add_option("--manifest", manifest, "A table of targets; -o names a folder")
          ->type_name("TARGETS.tsv")
          ->group(group)
          ->needs("--output");
  single_target.insert(single_target.end(), {picture, structure, sequence});
  for (CLI::Option* option : single_target) table->excludes(option);
  command
      .add_option_function<std::string>(
          "--shard", [this](const std::string& text) { shard = parse_shard(text); },
          "Take every Nth target, starting with the Ith")
      ->type_name("I/N")
      ->group(group)
      ->needs(table);

  add_alignment_flags(command, reading.alignment);
  add_map_flags(command, reading.maps);
  common.add_to(command);
}

void Arguments::check_outputs(std::vector<std::filesystem::path> more_inputs,
                              const std::filesystem::path& more_output) const {
  std::ranges::copy(files.paths(), std::back_inserter(more_inputs));
  more_inputs.insert(more_inputs.end(), {model, native});
  if (!plot.empty()) check_svg_extension(plot);
  check_output_paths({output, plot, more_output}, more_inputs);
}

void Arguments::print(const std::string& report, const std::filesystem::path& more_output) const {
  if (std::ranges::none_of(std::array{output, plot, more_output}, is_standard_output)) {
    return fmt::print("{}", report);
  }
  common.observer().note(std::string_view(report).substr(0, report.size() - 1));
}

Model Arguments::load(ModelKind kind) const {
  return model.empty() ? shipped_model(kind) : load_model(model);
}

ManifestOptions Arguments::manifest_options() const {
  return {manifest, output, shard, reading};
}

NativeContacts Arguments::read_truth(const Query& query) const {
  return native.empty() ? NativeContacts() : read_native(native, query, {chain, common.observer()});
}

void Arguments::conclude(const ManifestSummary& summary) const {
  if (common.json) {
    fmt::print("{}", to_json(summary));
  } else {
    fmt::print("{} done, {} skipped, {} failed; see {}\n", summary.done, summary.skipped,
               summary.failed, summary.table.string());
  }
  if (summary.failed == 0) return;
  const std::string cause = fmt::format("{} of {} targets failed", summary.failed,
                                        summary.done + summary.skipped + summary.failed);
  if (summary.refused == summary.failed) throw InputError(manifest.string(), cause);
  throw Error(cause);
}

}  // namespace contactnet::app
