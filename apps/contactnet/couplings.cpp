#include <fmt/format.h>

#include <chrono>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include <contactnet/core/files.hpp>
#include "apps/common/output.hpp"
#include "apps/common/reading_flags.hpp"
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/feature_command.hpp"

namespace contactnet::app {
namespace {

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
  const FeatureFlags& flags = arguments.flags;
  run_feature_command(flags, feature_behind(method), [&](FeatureJob& job) {
    job.couplings(method).write(flags.output, flags.writing);
    // The flags that choose pairs are for the main output.
    if (!arguments.potential.empty()) job.potential().write(arguments.potential);
  });
}

void write_language_contacts(const Arguments& arguments, const FeatureJob& job) {
  const auto started = std::chrono::steady_clock::now();
  const FeatureFlags& flags = arguments.flags;
  const int64_t length = job.alignment().length();
  const std::string name = arguments.language_model.empty() ? "esm2" : arguments.language_model;
  job.language_contacts(name, {.exact = arguments.exact}).write(flags.output, flags.writing);

  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
  if (!flags.common.json) {
    return job.context().observer().note(
        fmt::format("wrote {} (length {})", printable(flags.output), length));
  }
  print_json({{"output", flags.output},
              {"length", length},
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
  if (const auto method = coupling_methods().at(name))
    return write_couplings(arguments, name, *method);
  if (!arguments.potential.empty()) throw InputError("--potential does not go with --method esm2");
  read_and_run(flags, std::nullopt,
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
      ->transform(CLI::IsMember(coupling_methods(), CLI::ignore_case));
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
