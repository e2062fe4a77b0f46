#include <map>
#include <memory>

#include <contactnet/data/contact_map.hpp>
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/feature_job.hpp"

namespace contactnet::app {
namespace {

using Methods = std::map<std::string, CouplingMethod>;

struct Arguments {
  FeatureFlags flags;
  std::string method = "plmdca";
  std::string potential;
};

void check_outputs(const Arguments& arguments) {
  check_map_extension(arguments.flags.output);
  arguments.flags.check_output(arguments.flags.output);
  if (arguments.potential.empty()) return;
  check_map_extension(arguments.potential);
  arguments.flags.check_output(arguments.potential);
  const auto place = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (place(arguments.potential) == place(arguments.flags.output)) {
    throw InputError(arguments.potential, "--potential and --output need different files");
  }
}

void write_couplings(const Arguments& arguments, CouplingMethod method) {
  check_outputs(arguments);
  FeatureJob job(arguments.flags);
  job.require_room(feature_behind(method));
  job.write_map(job.features().couplings(method), arguments.flags.output,
                arguments.method + " couplings");
  if (!arguments.potential.empty()) {
    job.write_map(job.features().potential(), arguments.potential, "contact energies");
  }
  job.finish();
}

}  // namespace

void add_couplings_command(CLI::App& app) {
  const Methods methods{{"plmdca", CouplingMethod::plmdca},
                        {"mfdca", CouplingMethod::mfdca},
                        {"precision", CouplingMethod::precision},
                        {"mi", CouplingMethod::mi},
                        {"mi-apc", CouplingMethod::mi_apc}};
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("couplings", "Make a contact map from an alignment's covariation");
  command.add_option("--method", arguments->method, "plmdca is the most accurate")
      ->transform(CLI::IsMember(methods, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--potential", arguments->potential, "Also write the contact potential")
      ->type_name("FILE");
  arguments->flags.add_to(command, "The map: .rr (CASP), .mat (CCMpred), .npy or .tsv");
  command.footer(
      "Examples:\n"
      "  contactnet couplings --msa ras.a3m -o ras.rr\n"
      "  contactnet couplings --msa ras.a3m --method mi-apc -o mi.mat --potential energy.mat");
  command.callback([=] { write_couplings(*arguments, methods.at(arguments->method)); });
}

}  // namespace contactnet::app
