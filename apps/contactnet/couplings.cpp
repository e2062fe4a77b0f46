#include <fmt/format.h>

#include <chrono>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include <contactnet/core/files.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/models/language/language_model.hpp>
#include "apps/common/output.hpp"
#include "apps/common/reading_flags.hpp"
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/feature_job.hpp"

namespace contactnet::app {
namespace {

/// The language model's own contact head has no CouplingMethod.
const std::map<std::string, std::optional<CouplingMethod>> methods{
    {"plmdca", CouplingMethod::plmdca},       {"mfdca", CouplingMethod::mfdca},
    {"precision", CouplingMethod::precision}, {"mi", CouplingMethod::mi},
    {"mi-apc", CouplingMethod::mi_apc},       {"esm2", std::nullopt}};

struct Arguments {
  FeatureFlags flags;
  std::string method;
  std::string potential;
  std::string language_model;
  bool exact = false;
};

void write_couplings(const Arguments& arguments, const std::string& name, CouplingMethod method) {
  if (!arguments.language_model.empty() || arguments.exact) {
    throw InputError("--language-model and --exact go with --method esm2, not " + name);
  }
  run_feature_job(arguments.flags, feature_behind(method), [&](FeatureJob& job) {
    job.require_room(feature_behind(method));
    job.write_map(job.features().couplings(method), arguments.flags.output, name + " couplings");
    if (!arguments.potential.empty()) {
      job.write_map(job.features().potential(), arguments.potential, "contact energies");
    }
    job.finish();
  });
}

void write_language_contacts(const Arguments& arguments, const FeatureJob& job) {
  const auto started = std::chrono::steady_clock::now();
  const FeatureFlags& flags = arguments.flags;
  const Query query = query_of(job.alignment());
  const std::string name = arguments.language_model.empty() ? "esm2" : arguments.language_model;
  const LanguageModel model(job.context(), name, {.exact = arguments.exact});
  ContactMap map = map_from_matrix(model.run(joined_chains(query)).contacts, query.chains);
  map.sequence = query.sequence;
  MapOutput writing = flags.writing;
  writing.remarks = {"Scores are probabilities from ESM-2's contact head"};
  write_map(map, flags.output, writing);

  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
  if (!flags.common.json) {
    return job.context().observer().note(
        fmt::format("wrote {} (length {})", printable(flags.output), query.length));
  }
  print_json({{"output", flags.output},
              {"length", query.length},
              {"language_model", name},
              {"device", job.context().device_name()},
              {"seconds", seconds.count()}});
}

void run(const Arguments& arguments) {
  const FeatureFlags& flags = arguments.flags;
  check_map_output(flags.output, flags.writing);
  check_json_has_room(flags.common.json, flags.output);
  if (!arguments.potential.empty()) check_map_extension(arguments.potential);
  check_output_paths({flags.output, arguments.potential}, {flags.msa, flags.sequence});
  std::string name = arguments.method;
  if (name.empty())
    name = flags.sequence.empty() && arguments.language_model.empty() ? "plmdca" : "esm2";
  if (const auto method = methods.at(name)) return write_couplings(arguments, name, *method);
  if (!arguments.potential.empty()) throw InputError("--potential does not go with --method esm2");
  run_feature_job(flags, std::nullopt,
                  [&](FeatureJob& job) { write_language_contacts(arguments, job); });
}

}  // namespace

void add_couplings_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand(
      "couplings", "Make a contact map from an alignment's covariation, or with a language model");
  command
      .add_option("--method", arguments->method,
                  "By default plmdca, the best for an alignment; or esm2 with --sequence")
      ->transform(CLI::IsMember(methods, CLI::ignore_case));
  command.add_option("--potential", arguments->potential, "Also write the contact potential")
      ->type_name("FILE");
  command.add_option("--language-model", arguments->language_model, "esm2, a hub name or a folder")
      ->type_name("MODEL");
  command.add_flag("--exact", arguments->exact, "Run the language model in float32 throughout");
  add_map_output_flags(command, arguments->flags.writing);
  arguments->flags.add_to(command,
                          "The map: .rr (CASP), .mat (CCMpred), or any other of convert's");
  command.footer(
      "Examples:\n"
      "  contactnet couplings --msa ras.a3m -o ras.rr\n"
      "  contactnet couplings --msa ras.a3m --method mi-apc -o mi.mat --potential energy.mat\n"
      "  contactnet couplings --sequence ras.fasta --method esm2 -o ras.rr");
  command.callback([=] { run(*arguments); });
}

}  // namespace contactnet::app
